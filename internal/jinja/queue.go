package jinja

// transformers' sandbox lets no list change. Templates from GGUF files are written for engines
// that do, and keep the ids of calls in a queue. So a list that is a namespace's attribute has
// append and pop, which give that attribute another list.

// isQueue reports whether a Method is such a call.
func (m *machine) isQueue(n *Node) bool {
	list := &n.Kids[0]
	if n.Text != "append" && n.Text != "pop" || list.Op != Attr || list.Kids[0].Op != Var {
		return false
	}
	return m.eval(&list.Kids[0]).Kind() == Namespace
}

func (m *machine) changeQueue(n *Node, list Value, a args) Value {
	if n.Text == "append" {
		m.buildItems(1)
		m.assign(&n.Kids[0], m.add(list, NewList([]Value{a.get(0, "")})))
		return Null()
	}
	items := list.Items()
	i := a.int(0, "index", -1)
	if i < 0 {
		i += len(items)
	}
	if i < 0 || i >= len(items) {
		fail("pop index out of range")
	}
	m.buildItems(1)
	rest := NewList(items[i+1:])
	if i > 0 {
		rest = m.add(NewList(items[:i]), rest)
	}
	m.assign(&n.Kids[0], rest)
	return items[i]
}
