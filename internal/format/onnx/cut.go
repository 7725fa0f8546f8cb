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
		return fmt.Errorf("it ends inside %s", name)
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
	var p parser
	for inner := range p.entries(e.bytes) {
		if inner.number == field {
			return kind + " " + words.Quote(string(inner.bytes))
		}
	}
	return ""
}
