package emit

func (o *output) machines() {}
