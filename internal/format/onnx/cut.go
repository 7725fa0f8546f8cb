package onnx

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// whereCut names the node or tensor in which a file ends too early. It is nil if that cannot be told.
func whereCut(content []byte) error {
	_, graph := cutShort(content)
	if graph.number != modelGraph {
		return nil
	}
	whole, part := cutShort(graph.bytes)
	if name := describe(part); name != "" {
		return fmt.Errorf("it ends inside %s%s", name, readerOf(part, graph.bytes))
	}
	if name := describe(whole); name != "" {
		return fmt.Errorf("it ends after %s", name)
	}
	return nil
}

// cutShort returns a message's last whole entry, and what there is of the one that it ends in.
func cutShort(message []byte) (whole, part entry) {
	for len(message) > 0 {
		number, kind, tag := protowire.ConsumeTag(message)
		if tag < 0 {
			break
		}
		var p parser
		e := entry{number: number, kind: kind}
		rest := p.consume(&e, message[tag:])
		if p.err == nil {
			whole, message = e, rest
			continue
		}
		if _, length := protowire.ConsumeVarint(message[tag:]); kind == protowire.BytesType && length > 0 {
			part = entry{number: number, bytes: message[tag+length:]}
		}
		break
	}
	return whole, part
}

// describe names a part of a graph, if its name is there.
func describe(e entry) string {
	kind, field := "the tensor", protowire.Number(infoName)
	switch e.number {
	case graphNode:
		kind, field = "the node", nodeOutput
	case graphInitializer:
		field = tensorName
	case graphInput, graphOutput, graphInfo:
		kind = "the type of"
	default:
		return ""
	}
	if name := firstText(e.bytes, field); name != "" {
		return kind + " " + words.Quote(name)
	}
	return ""
}

// readerOf ends a sentence with the first node that reads a stored tensor, if there is one.
func readerOf(tensor entry, graph []byte) string {
	name := firstText(tensor.bytes, tensorName)
	var p parser
	for node := range p.entries(graph) {
		if node.number != graphNode || tensor.number != graphInitializer {
			continue
		}
		for e := range p.entries(node.bytes) {
			if e.number == nodeInput && string(e.bytes) == name {
				op, output := firstText(node.bytes, nodeOp), firstText(node.bytes, nodeOutput)
				return fmt.Sprintf(", which %s %s reads", words.Plain(op), words.Quote(output))
			}
		}
	}
	return ""
}

// firstText returns a field of a message that may be cut short.
func firstText(message []byte, field protowire.Number) string {
	var p parser
	for e := range p.entries(message) {
		if e.number == field {
			return string(e.bytes)
		}
	}
	return ""
}
