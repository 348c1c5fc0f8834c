package handlers

import "testing"

type (
	login  struct{ User string }
	logout struct{ Name string }

	first struct {
		N      int64
		Events []login
	}
	second struct {
		Count int64
		All   []logout
	}
	other struct {
		N      float64
		Events []login
	}
)

func TestOneFunctionServesMatchesOfOneLayout(t *testing.T) {
	var handlers struct {
		First  func(*first)
		Second func(*second)
		Other  func(*other)
	}
	var got []any
	handler := func(m *first) { got = append(got, m.N, m.Events[0].User) }
	Set(&handlers, 1, handler)
	handlers.Second(&second{7, []logout{{"ann"}}})
	if len(got) != 2 || got[0] != int64(7) || got[1] != "ann" || handlers.First != nil {
		t.Errorf("got %v", got)
	}

	defer func() {
		if recover() == nil {
			t.Error("a float column was taken for an int")
		}
	}()
	Set(&handlers, 2, handler)
}
