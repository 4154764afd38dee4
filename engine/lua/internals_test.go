package lua

import (
	"reflect"
	"testing"

	gopher "github.com/yuin/gopher-lua"
)

func TestLayoutsMatch(t *testing.T) {
	state := reflect.TypeFor[gopher.LState]()
	pointee := func(name string) reflect.Type {
		field, _ := state.FieldByName(name)
		return field.Type.Elem()
	}
	for ours, theirs := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[machine]():    state,
		reflect.TypeFor[registers]():  pointee("reg"),
		reflect.TypeFor[frame]():      pointee("currentFrame"),
		reflect.TypeFor[upvalue]():    pointee("uvcache"),
		reflect.TypeFor[tableParts](): reflect.TypeFor[gopher.LTable](),
	} {
		for i := range ours.NumField() {
			a, b := ours.Field(i), theirs.Field(i)
			isSame := a.Name == b.Name || a.Name == "metatable" && b.Name == "Metatable"
			if a.Offset != b.Offset || a.Type.Size() != b.Type.Size() || a.Name != "_" && (!isSame || a.Type.Kind() != b.Type.Kind()) {
				t.Errorf("%v.%s is not %v.%s", ours, a.Name, theirs, b.Name)
			}
		}
	}
	expect(t, reflect.TypeFor[tableParts]().Size(), reflect.TypeFor[gopher.LTable]().Size())
}
