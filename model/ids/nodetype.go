package ids

import "bytes"

// With node types, user 7 and item 7 are two nodes. A column then holds each node as one string:
// its node type, a mark, and the text of its id. So numbering, walking and training need not know.

const nodeTypeMark = 0xff // No UTF-8 text has it.

// HasNodeTypes reports whether the ids have node types.
func (c *Column) HasNodeTypes() bool { return c.Inner != "" }

// IDType returns the type that the ids have in users' tables.
func (c *Column) IDType() Type {
	if c.HasNodeTypes() {
		return c.Inner
	}
	return c.Type()
}

// AppendNode adds id i of plain, which has no node types, as a node of the given type. The column
// must hold strings, all of them added this way.
func (c *Column) AppendNode(nodeType []byte, plain *Column, i int) {
	c.Bytes = plain.appendText(append(append(c.Bytes, nodeType...), nodeTypeMark), i)
	c.Offsets = append(c.Offsets, int64(len(c.Bytes)))
	c.Inner = Wider(c.Inner, plain.Type())
}

// WithNodeType returns the ids as nodes of one type, in the memory of buffer.
func (c *Column) WithNodeType(nodeType string, buffer Column) Column {
	buffer.Reset(String)
	buffer.Inner = c.Type()
	name := []byte(nodeType)
	for i := range c.Len() {
		buffer.AppendNode(name, c, i)
	}
	return buffer
}

// Split returns each node's type, as strings, and its id as the user gave it. With no node types,
// the first is empty.
func (c *Column) Split() (nodeTypes, plain Column) {
	if !c.HasNodeTypes() {
		return Column{}, *c
	}
	nodeTypes.Reset(String)
	plain.Reset(c.Inner)
	for i := range c.Len() {
		nodeType, id, _ := bytes.Cut(c.At(i), []byte{nodeTypeMark})
		if nodeTypes.AppendString(nodeType); c.Inner == String {
			plain.AppendString(id)
		} else {
			number, _ := ParseInt(id)
			plain.Ints = append(plain.Ints, number)
		}
	}
	return nodeTypes, plain
}
