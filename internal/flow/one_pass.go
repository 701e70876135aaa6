package flow

// markOfOnePass notes that an unknown value is stored in a loop before anything has followed it.
func markOfOnePass(value *Value) {
	if value = wholeRecord(value); value.Kind == Anything && value.pointee == nil && value != Unknown {
		value.ofOnePass = true
	}
}

// wholeRecord returns the value that another is a field of, at any depth, or else that itself.
func wholeRecord(value *Value) *Value {
	for value.Kind == Component {
		value = value.X
	}
	return value
}
