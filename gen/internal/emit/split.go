package emit

func (o *output) splitters() {}
