package evidence

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
)

const maxExactInteger = 1<<53 - 1

// member is a struct field as Record's rules see it.
type member struct {
	name     string
	omitted  bool // left out of the JSON when zero
	optional bool
}

var memberCache sync.Map // reflect.Type -> []member

func membersOf(structType reflect.Type) []member {
	if known, ok := memberCache.Load(structType); ok {
		return known.([]member)
	}
	members := make([]member, structType.NumField())
	for i := range members {
		tag := structType.Field(i).Tag
		name, option, _ := strings.Cut(tag.Get("json"), ",")
		members[i] = member{name: name, omitted: option != "", optional: option != "" || tag.Get("evidence") == "old"}
	}
	memberCache.Store(structType, members)
	return members
}

// memberError is a fault in one member. Each caller adds its part of the path as
// the error returns, so that no path is built when there is no fault.
type memberError struct{ path, problem string }

func (e *memberError) Error() string { return strings.TrimPrefix(e.path, ".") + " " + e.problem }

// bind fills a struct from a parsed tree. Unlike encoding/json it insists on
// required members, on the case of names, and on null only where it is allowed.
func bind(value any, into reflect.Value) error {
	if err := bindValue(value, into); err != nil {
		return err
	}
	return nil
}

func bindValue(value any, into reflect.Value) *memberError {
	switch kind := into.Kind(); {
	case value == nil && (kind == reflect.Pointer || kind == reflect.Interface):
		return nil
	case value == nil:
		return &memberError{problem: "must not be null"}
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return bindValue(value, into.Elem())
	case kind == reflect.Interface:
		into.Set(reflect.ValueOf(value))
		return nil
	}
	switch value := value.(type) {
	case string:
		if into.Kind() == reflect.String {
			into.SetString(value)
			return nil
		}
	case bool:
		if into.Kind() == reflect.Bool {
			into.SetBool(value)
			return nil
		}
	case float64:
		if into.CanInt() && value == math.Trunc(value) && math.Abs(value) <= maxExactInteger {
			into.SetInt(int64(value))
			return nil
		}
	case []any:
		if into.Kind() == reflect.Slice {
			return bindList(value, into)
		}
	case object:
		if into.Kind() == reflect.Struct {
			return bindStruct(value, into)
		} else if into.Kind() == reflect.Map {
			into.Set(reflect.ValueOf(value))
			return nil
		}
	}
	return &memberError{problem: "must be " + describe(into.Kind())}
}

func describe(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "an integer"
}

func bindList(items []any, into reflect.Value) *memberError {
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := bindValue(item, into.Index(i)); err != nil {
			err.path = fmt.Sprintf("[%d]%s", i, err.path)
			return err
		}
	}
	return nil
}

func bindStruct(values object, into reflect.Value) *memberError {
	members, bound := membersOf(into.Type()), 0
	for i, member := range members {
		value, present := values[member.name]
		if !present && member.optional {
			continue
		} else if !present {
			return &memberError{path: "." + member.name, problem: "is missing"}
		}
		if err := bindValue(value, into.Field(i)); err != nil {
			err.path = "." + member.name + err.path
			return err
		}
		bound++
	}
	if bound == len(values) {
		return nil
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool {
		return slices.ContainsFunc(members, func(m member) bool { return m.name == name })
	})
	return &memberError{path: "." + unknown[0], problem: "is not a known member; a newer agentpack may support it"}
}

// fillRequired replaces nil with empty wherever the JSON must not say null.
func fillRequired(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			fillRequired(value.Elem())
		}
	case reflect.Map:
		if value.IsNil() {
			value.Set(reflect.MakeMap(value.Type()))
		}
	case reflect.Slice:
		if value.IsNil() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}
		for i := range value.Len() {
			fillRequired(value.Index(i))
		}
	case reflect.Struct:
		for i, member := range membersOf(value.Type()) {
			if field := value.Field(i); field.CanSet() && (!member.omitted || !field.IsZero()) {
				fillRequired(field)
			}
		}
	}
}
