package onnx

import "fmt"

// sorted returns the nodes, each after those that it reads and otherwise in the
// file's order. given holds the inputs and initializers.
func sorted(nodes []*node, given scope) ([]*node, error) {
	producers := map[string]*node{}
	for _, n := range nodes {
		for _, name := range n.outputs {
			if name != "" && (producers[name] != nil || given[name] != nil) {
				return nil, duplicate(name)
			}
			producers[name] = n
		}
	}
	const open, done = 1, 2
	type visit struct {
		*node
		next int // the input to look at
	}
	state, order := map[*node]int{}, make([]*node, 0, len(nodes))
	for _, start := range nodes {
		for stack := []visit{{node: start}}; state[start] != done; {
			top := &stack[len(stack)-1]
			if top.next == len(top.inputs) {
				state[top.node], order, stack = done, append(order, top.node), stack[:len(stack)-1]
				continue
			}
			name := top.inputs[top.next]
			top.next++
			state[top.node] = open
			switch producer := producers[name]; {
			case name == "" || given[name] != nil || state[producer] == done:
			case producer == nil:
				return nil, fmt.Errorf("node %q reads %q, which no input, initializer or node defines", top.outputs[0], name)
			case state[producer] == open:
				return nil, fmt.Errorf("the graph has a cycle: %q depends on itself", name)
			default:
				stack = append(stack, visit{node: producer})
			}
		}
	}
	return order, nil
}

func duplicate(name string) error {
	return fmt.Errorf("the name %q is defined twice; every value needs its own", name)
}
