package v1alpha1

// Condition types.
const (
	// ConditionAccepted says whether the object by itself obeys the rules.
	ConditionAccepted = "Accepted"
	// ConditionResolvedRefs says whether all that the object refers to exists and may be used.
	ConditionResolvedRefs = "ResolvedRefs"
	// ConditionInSync says whether the object agrees with what its MCP backend lists.
	ConditionInSync = "InSync"
	// ConditionReady says whether the object is served and can work.
	ConditionReady = "Ready"
	// ConditionStalled is present, and true, while only an edit of the object can help.
	ConditionStalled = "Stalled"
)

// Reasons for which a descriptor is rejected. They appear in denials, conditions and lint.
const (
	ReasonInvalidName           = "InvalidName"
	ReasonInvalidSchema         = "InvalidSchema"
	ReasonUnsupportedDialect    = "UnsupportedDialect"
	ReasonUnresolvedRef         = "UnresolvedRef"
	ReasonSchemaTooComplex      = "SchemaTooComplex"
	ReasonHeaderNameInvalid     = "HeaderNameInvalid"
	ReasonHeaderNameDuplicate   = "HeaderNameDuplicate"
	ReasonHeaderTypeUnsupported = "HeaderTypeUnsupported"
	ReasonHeaderMisplaced       = "HeaderMisplaced"
	ReasonHeaderSensitive       = "HeaderSensitive"
	ReasonHiddenText            = "HiddenText"
	ReasonInvalidIcon           = "InvalidIcon"
	ReasonInvalidResult         = "InvalidResult"
	ReasonInvalidRule           = "InvalidRule"
	ReasonAmbiguousYAML         = "AmbiguousYAML"
	ReasonNullDropped           = "NullDropped"
	// ReasonInvalidField is for a field that breaks a rule with no reason of its own.
	ReasonInvalidField = "InvalidField"
)

// Reasons of warnings about a descriptor that is admitted.
const (
	ReasonOpenParameters = "OpenParameters"
	ReasonNullable       = "Nullable"
	ReasonLongName       = "LongName"
	ReasonUnionType      = "UnionType"
	ReasonBreakingChange = "BreakingChange"
)
