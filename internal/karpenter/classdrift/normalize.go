package classdrift

import (
	"maps"
	"time"
)

// dropNulls does what the API server does to a field that is null.
func dropNulls(value any) {
	switch value := value.(type) {
	case Object:
		maps.DeleteFunc(value, func(_ string, field any) bool { return field == nil })
		for _, field := range value {
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// Child returns the object at a key, or nil.
func Child(parent Object, key string) Object {
	fields, _ := parent[key].(Object)
	return fields
}

// Children returns the objects in the list at a key.
func Children(parent Object, key string) []Object {
	items, _ := parent[key].([]any)
	var objects []Object
	for _, item := range items {
		if fields, isObject := item.(Object); isObject {
			objects = append(objects, fields)
		}
	}
	return objects
}

// TextAt returns a field that is a string, or "".
func TextAt(fields Object, key string) string {
	text, _ := fields[key].(string)
	return text
}

// Fill adds a CRD's defaults, which a stored object has and a file lacks. Like the API server, it fills no missing parent.
func Fill(fields, defaults Object) {
	for key, value := range defaults {
		if fields != nil && fields[key] == nil {
			fields[key] = value
		}
	}
}

// KeepFormerDefault allows for a value that an older CRD filled in. An apply leaves it as it is, unless the last one set it.
func (e *Edit) KeepFormerDefault(before, after Object, key string, former any) {
	isStored := e.Stored.UID != ""
	if isStored && after != nil && after[key] == nil && before[key] == former {
		after[key] = unsettled{}
	}
}

// CanonicalDuration makes 60s and 1m alike, as they are once parsed.
func CanonicalDuration(fields Object, key string) {
	duration, err := time.ParseDuration(TextAt(fields, key))
	if err == nil {
		fields[key] = duration.String()
	}
}
