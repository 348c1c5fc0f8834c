package random

// computedFields makes about half of the optional fields computed. Each reads the fields that are given and
// those that were made computed before it, wherever they are declared.
func (d dice) computedFields() map[string]string {
	formulas := map[string]string{}
	for _, of := range inputTypes {
		var waiting []field
		known := eventType{name: of.name}
		for _, f := range shuffled(d, of.fields) {
			if f.optional && len(of.fieldsOf(f.kind)) > 1 && d.chance(50) { // forms need an operand of their kind
				waiting = append(waiting, f)
			} else {
				known.fields = append(known.fields, f)
			}
		}
		for _, f := range waiting {
			own, name := terms{dice: d, vars: []variable{{of: known}}}, of.name+"."+f.name
			for formulas[name] == "" {
				formulas[name] = own.fill(pick(d, forms[f.kind]), 1)
			}
			known.fields = append(known.fields, f)
		}
	}
	return formulas
}
