package emit

func (o *output) classifiers() {}
