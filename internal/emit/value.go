package emit

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/plan/unit"
)

const (
	modulePath  = "github.com/tokgen/tokgen"
	tokimplPath = modulePath + "/runtime/tokimpl"
	tokPath     = modulePath + "/runtime/tok"
)

var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

// literal prints a runtime value as a keyed composite literal that the compiler lays out
// statically. Every named type in it has an alias of the same name in tokimpl.
func literal(u *unit.Unit, v reflect.Value) *jen.Statement {
	switch v.Kind() {
	case reflect.Interface:
		return literal(u, v.Elem())
	case reflect.Pointer:
		return jen.Op("&").Add(literal(u, v.Elem()))
	case reflect.Struct, reflect.Slice, reflect.Array:
		return typeName(v.Type()).Add(elements(u, v))
	case reflect.String:
		return jen.Id(strconv.QuoteToASCII(v.String())) // the same on every Go version
	case reflect.Bool:
		return jen.Lit(v.Bool())
	}
	switch {
	case v.CanInt():
		return jen.Id(strconv.FormatInt(v.Int(), 10))
	case v.CanUint() && v.Uint() > 1<<24:
		return jen.Id(fmt.Sprintf("%#x", v.Uint()))
	case v.CanUint():
		return jen.Id(strconv.FormatUint(v.Uint(), 10))
	}
	panic(fmt.Sprintf("emit: cannot print a %s", v.Type()))
}

// elements prints the part of a composite literal in braces.
func elements(u *unit.Unit, v reflect.Value) *jen.Statement {
	if v.Type() == reflect.TypeFor[format.Table]() {
		t := v.Interface().(format.Table)
		return jen.Values(jen.Id("Blob").Op(":").Op("&").Id("blob"), jen.Id("Off").Op(":").Lit(t.Off), jen.Id("Len").Op(":").Lit(t.Len))
	}
	var items []jen.Code
	nested := false
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if code := field(u, v, i); code != nil {
				items = append(items, jen.Id(v.Type().Field(i).Name).Op(":").Add(code))
				nested = nested || composite(v.Field(i))
			}
		}
		nested = nested || len(items) > 4
	} else {
		for i := range v.Len() {
			e := v.Index(i)
			if e.Kind() == reflect.Struct || e.Kind() == reflect.Array {
				items = append(items, elements(u, e))
			} else {
				items = append(items, literal(u, e))
			}
			nested = nested || composite(e)
		}
	}
	if nested {
		return jen.Custom(lines, items...)
	}
	return jen.Values(items...)
}

// field prints a struct's field, or returns nil for one that is left out.
func field(u *unit.Unit, v reflect.Value, i int) jen.Code {
	f := v.Field(i)
	if !v.Type().Field(i).IsExported() {
		return nil
	}
	if f.CanAddr() {
		if name, ok := u.Bound(f.Addr().Interface()); ok {
			return jen.Id(name)
		}
	}
	if f.IsZero() || f.Kind() == reflect.Slice && f.Len() == 0 {
		return nil
	}
	return literal(u, f)
}

func composite(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct, reflect.Slice, reflect.Array, reflect.Pointer, reflect.Interface:
		return true
	}
	return false
}

func typeName(t reflect.Type) *jen.Statement {
	switch {
	case t.PkgPath() != "":
		return jen.Qual(tokimplPath, t.Name())
	case t.Kind() == reflect.Slice:
		return jen.Index().Add(typeName(t.Elem()))
	case t.Kind() == reflect.Array:
		return jen.Index(jen.Lit(t.Len())).Add(typeName(t.Elem()))
	case t.Kind() == reflect.Pointer:
		return jen.Op("*").Add(typeName(t.Elem()))
	}
	return jen.Id(t.Name())
}
