package runtimes

import (
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/lookup"
)

// Table is a set of rows. It is immutable.
type Table struct {
	rows lookup.ByNumber[ir.NameKey, []*Row] // by unqualified name
}

// With returns a table in which a user's rows come before the others.
func (t *Table) With(extra []Row) *Table {
	if len(extra) == 0 {
		return t
	}
	merged := new(Table)
	for key, rows := range t.rows.All {
		merged.rows.Set(key, rows)
	}
	for _, row := range extra {
		row.fromUser = true
		key := row.splitName()
		merged.rows.Set(key, append([]*Row{&row}, merged.rows.Get(key)...))
	}
	return merged
}

// innerNamespace is where C++ libraries keep routines that have the names of public ones, and other parameters.
const innerNamespace = "detail"

func (r *Row) splitName() ir.NameKey {
	owner, _, isMethod := strings.Cut(r.Name, ".")
	if isMethod {
		r.class = LastPart(owner)
	} else if end := strings.LastIndex(r.Name, "::"); end >= 0 {
		if r.namespace = LastPart(r.Name[:end]); r.namespace == innerNamespace && !r.fromUser {
			r.namespace = r.Name[:end]
		}
	}
	return ir.KeyOf(r.ShortName())
}

// ShortName is the name without its namespace or class.
func (r *Row) ShortName() string { return r.Name[strings.LastIndexAny(r.Name, ":.")+1:] }

// Query is a call or type to look up.
type Query struct {
	Name string // qualified as far as it is known
	// Method is set for a member call, and Class is then the object's type, if that is known.
	Method bool
	Class  string
	Args   int  // negative to take any number
	SYCL   bool // SYCL is in sight, so its names may stand unqualified
}

// Find returns the row for a call, or nil.
func (t *Table) Find(query Query) *Row {
	name := LastPart(query.Name)
	for _, row := range t.rows.Get(ir.KeyOf(name)) {
		if strings.EqualFold(row.ShortName(), name) && (query.Args < 0 || row.Fits(query.Args)) && row.answers(query) {
			return row
		}
	}
	return nil
}

func (r *Row) answers(query Query) bool {
	inSight := r.Runtime != SYCL || query.SYCL || r.fromUser
	if query.Method || r.class != "" {
		untyped := query.Class == "" && (r.Runtime == SYCL || r.fromUser)
		return query.Method && r.class != "" && inSight && (untyped || query.Class == r.class)
	}
	qualifier := strings.Trim(strings.TrimSuffix(query.Name, LastPart(query.Name)), ":")
	switch {
	case qualifier == "":
		// The libraries' short names, such as copy and dot, count only with their namespace.
		return inSight && (r.namespace == "" || r.namespace == "std" || r.namespace == "sycl" || r.namespace == "dpct" || r.fromUser)
	case r.namespace == "":
		return qualifier == "std" || r.fromUser
	case LastPart(qualifier) == innerNamespace && !r.fromUser:
		return qualifier == r.namespace
	}
	return slices.Contains(strings.Split(qualifier, "::"), r.namespace)
}

// Signals reports whether a call of that name may be one into an offload runtime.
func (t *Table) Signals(name ir.NameKey, syclInSight bool) bool {
	for _, row := range t.rows.Get(name) {
		if row.signals(syclInSight) {
			return true
		}
	}
	return syclInSight && (name == subDeviceKey || name == deviceListKey)
}

var subDeviceKey, deviceListKey = ir.KeyOf(SubDeviceMaker), ir.KeyOf(DeviceLister)

func (r *Row) signals(syclInSight bool) bool {
	if r.Does == NumbersThread || r.Does == Aborts || r.Does == Names || r.Does == Forwards || r.Does == CountsDevices {
		return false
	}
	if r.Does == Iterates || r.Does == Wraps || r.Does == MakesLibrary || r.Does == SetsStream || r.NeedsStorage() {
		return false // the names are too common; their namespace marks the routine
	}
	return r.fromUser || r.Runtime != Host && r.Runtime != MPI && (r.Runtime != SYCL || syclInSight)
}

// MayMoveMapped reports whether a call of that name may be one that maps data, or copies it between its two sides.
func (t *Table) MayMoveMapped(name ir.NameKey) bool {
	return slices.ContainsFunc(t.rows.Get(name), func(row *Row) bool { return row.fromUser || row.Runtime == OpenACC || row.Runtime == OpenMP })
}
