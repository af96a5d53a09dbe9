package explain

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// environmentAnswers holds the answers for several environments, each once.
type environmentAnswers []environmentAnswer

type environmentAnswer struct {
	names  []string
	answer Answer
}

func (all *environmentAnswers) add(name string, answer Answer) {
	at := slices.IndexFunc(*all, func(known environmentAnswer) bool { return reflect.DeepEqual(known.answer, answer) })
	if at < 0 {
		at = len(*all)
		*all = append(*all, environmentAnswer{answer: answer})
	}
	(*all)[at].names = append((*all)[at].names, name)
}

func (all environmentAnswers) write(p *page) {
	for i, one := range all {
		if i > 0 {
			p.line("")
		}
		p.line("In " + text.And(one.names) + ":")
		one.answer.write(p)
	}
}

// MarshalJSON writes the first answer as if it were the only one, with the others under a key of their own.
func (all environmentAnswers) MarshalJSON() ([]byte, error) {
	objects := make([]map[string]any, len(all))
	for i, one := range all {
		data, err := json.Marshal(one.answer)
		if err == nil {
			err = json.Unmarshal(data, &objects[i])
		}
		if err != nil {
			return nil, err
		}
		objects[i]["environments"] = one.names
	}
	if len(objects) > 1 {
		objects[0]["elsewhere"] = objects[1:]
	}
	return json.Marshal(objects[0])
}
