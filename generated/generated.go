// Package generated holds, in its subfolders, the matchers that cepgen generates for the examples.
// They are checked in so that they can be read, and so that a change to the generator shows in review.
package generated

//go:generate go tool cepgen-build ../examples/takeover/rules.ceq -o takeover/rules_ceq.go --package takeover
//go:generate go tool cepgen-build ../examples/fire/rules.ceq -o fire/rules_ceq.go --package fire
//go:generate go tool cepgen-build ../examples/unpaid/rules.ceq -o unpaid/rules_ceq.go --package unpaid
//go:generate go tool cepgen-build ../examples/firestream/rules.ceq -o firestream/rules_ceq.go --package firestream
//go:generate go tool cepgen-build ../examples/theft/rules.ceq -o theft/rules_ceq.go --package theft
