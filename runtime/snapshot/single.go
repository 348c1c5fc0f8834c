package snapshot

import "reflect"

// AppendValue appends one value of any of the user's types, as a snapshot holds it.
func AppendValue[T any](data []byte, value *T) ([]byte, error) {
	e := encoder{data: data}
	e.value(reflect.ValueOf(value).Elem())
	return e.data, e.err
}

// ReadValue reads what AppendValue wrote, and returns the bytes that follow.
func ReadValue[T any](data []byte, value *T) (rest []byte, err error) {
	d := decoder{data: data, err: &err}
	d.into(value)
	return d.data, err
}
