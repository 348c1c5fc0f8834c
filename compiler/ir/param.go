package ir

// Param is a value that can be changed between events. It is an expression too, and never null.
type Param struct {
	Name    string
	Pos     Pos
	Default *Const
}

func (p *Param) Type() Type { return p.Default.T }

// String keeps a parameter apart from a field of the same name.
func (p *Param) String() string { return "param(" + FormatName(p.Name) + ")" }
