package source

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"
)

// YAML writes n out, without its comments and with its aliases expanded. replace may give another node for any.
func (n *Node) YAML(replace func(*Node) *Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = errors.Join(encoder.Encode(n.toYAML(replace)), encoder.Close()) // a tree that was parsed can be written
	return out.String()
}

func (n *Node) toYAML(replace func(*Node) *Node) *yaml.Node {
	n = replace(n)
	y := &yaml.Node{Kind: yaml.ScalarNode, Style: n.style &^ yaml.TaggedStyle, Value: n.Text}
	_, isText := n.Value.(string)
	switch {
	case n.Kind == List:
		y.Kind = yaml.SequenceNode
	case n.Kind == Map:
		y.Kind = yaml.MappingNode
	case n.IsNull():
		y.Value = "null"
	case n.verbatim || n.block():
		y.Style = yaml.LiteralStyle // the library does not keep the indented lines of a folded text
	case isText:
		y.Tag = "!!str"
	}
	for _, item := range n.Items {
		y.Content = append(y.Content, item.toYAML(replace))
	}
	for _, pair := range n.Pairs {
		y.Content = append(y.Content, pair.Key.toYAML(replace), pair.Value.toYAML(replace))
	}
	return y
}
