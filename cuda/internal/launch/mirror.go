package launch

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Mirrors maps C++ definitions to the Go values that repeat them. The compiler checks each entry.
//
// If the value is a number, the key is a constant expression that must equal it; a float is first rounded to the
// expression's type. If the value is a reflect.Type, the key is a type that must have the same layout: the same size,
// and the same fields with the same names (in snake case), offsets, sizes and kinds. An array with the tag
// `cuda:"buffer"` may be shorter in C++ if it ends the struct, and if it holds bytes, its C++ elements may have any
// type.
type Mirrors map[string]any

func (m Mirrors) formatAssertions() (string, error) {
	var w assertionWriter
	for _, key := range slices.Sorted(maps.Keys(m)) {
		value := reflect.ValueOf(m[key])
		switch t, isType := m[key].(reflect.Type); {
		case isType:
			w.assertType(key, key, t)
		case value.CanFloat():
			w.assert(fmt.Sprintf("(%s) == decltype(%[1]s)(%s)", key, formatLiteral(value)), "%s differs from Go", key)
		case value.CanInt() || value.CanUint():
			w.assert(fmt.Sprintf("(%s) == %s", key, formatLiteral(value)), "%s differs from Go", key)
		default:
			w.err = errors.Join(w.err, fmt.Errorf("the mirror of %s must be a number or a reflect.Type, got %T", key, m[key]))
		}
	}
	return w.text.String(), w.err
}

// formatArgumentAssertions returns assertions that the only parameter of entryPoint has the layout of args.
func formatArgumentAssertions(entryPoint string, args reflect.Type) (string, error) {
	var w assertionWriter
	w.assertType("mirror::Parameter<decltype("+entryPoint+")>::Type", args.Name(), args)
	return w.text.String(), w.err
}

// formatLiteral returns a number or a bool as a C++ literal, ignoring any String method of its type.
func formatLiteral(value reflect.Value) string {
	switch {
	case value.CanInt():
		return fmt.Sprint(value.Int())
	case value.CanUint():
		return fmt.Sprint(value.Uint())
	case value.CanFloat():
		return fmt.Sprintf("%x", value.Float())
	default:
		return fmt.Sprint(value.Bool())
	}
}

// assertionWriter generates static assertions that use the templates of mirror.cuh.
type assertionWriter struct {
	text strings.Builder
	err  error
}

func (w *assertionWriter) assert(condition, format string, args ...any) {
	if w.text.Len() == 0 {
		w.text.WriteString("\n#include \"mirror.cuh\"\n")
	}
	fmt.Fprintf(&w.text, "static_assert(%s, %q);\n", condition, fmt.Sprintf(format, args...))
}

// assertType asserts that the C++ type cppType has the layout of t. path names it in the compiler's messages.
func (w *assertionWriter) assertType(cppType, path string, t reflect.Type) {
	relation := "=="
	if endsWithBuffer(t) {
		relation = "<="
	}
	kind, ok := getKind(t)
	if !ok {
		w.err = errors.Join(w.err, fmt.Errorf("%s has the type %v, which C++ cannot share", path, t))
		return
	}
	w.assert(fmt.Sprintf("%s && sizeof(%s) %s %d", formatKindTest(cppType, kind), cppType, relation, t.Size()),
		"the type of %s differs from Go: %s of %d bytes", path, kind, t.Size())
	switch t.Kind() {
	case reflect.Array:
		w.assertType("mirror::Element<"+cppType+">::Type", path+"[]", t.Elem())
	case reflect.Struct:
		w.assertFields(cppType, path, t)
	}
}

func (w *assertionWriter) assertFields(cppType, path string, t reflect.Type) {
	var names []string
	for field := range t.Fields() {
		name := toSnakeCase(field.Name)
		names = append(names, name)
		fieldType, fieldPath := "decltype("+cppType+"::"+name+")", path+"."+field.Name
		w.assert(fmt.Sprintf("MIRROR_OFFSETOF(%s, %s) == %d", cppType, name, field.Offset),
			"the offset of %s differs from Go: %d", fieldPath, field.Offset)
		if !isBuffer(field) {
			w.assertType(fieldType, fieldPath, field.Type)
			continue
		}
		w.assert(fmt.Sprintf("%s && sizeof(%s) <= %d", formatKindTest(fieldType, "array"), fieldType, field.Type.Size()),
			"the type of %s differs from Go: array of at most %d bytes", fieldPath, field.Type.Size())
		if element := field.Type.Elem(); element.Kind() != reflect.Uint8 {
			w.assertType("mirror::Element<"+fieldType+">::Type", fieldPath+"[]", element)
		}
	}
	// A structured binding compiles only with one name per field, so it finds a C++ field that lies in Go's padding.
	w.assert(fmt.Sprintf("sizeof([](const %s& mirrored) { [[maybe_unused]] const auto& [%s] = mirrored; })", cppType,
		strings.Join(names, ", ")), "%s has other fields than in Go", path)
}

func isBuffer(field reflect.StructField) bool { return field.Tag.Get("cuda") == "buffer" }

func endsWithBuffer(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return false
	}
	last := t.Field(t.NumField() - 1)
	return isBuffer(last) || endsWithBuffer(last.Type)
}

func formatKindTest(cppType, kind string) string {
	return fmt.Sprintf("mirror::get_kind((%s*)0) == '%c'", cppType, kind[0])
}

// getKind returns the kind of t, as mirror.cuh names it, or false if C++ cannot share t.
func getKind(t reflect.Type) (string, bool) {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return "boolean", true
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "integer", true
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "float", true
	case kind == reflect.UnsafePointer:
		return "pointer", true
	case kind == reflect.Array:
		return "array", true
	case kind == reflect.Struct:
		return "struct", true
	default:
		return "", false
	}
}
