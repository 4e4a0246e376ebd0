package v1alpha1

// Labels and annotations that toolcat reads on other objects.
const (
	// LabelCredential, set to "true" on a Secret, lets toolcat use it.
	LabelCredential = "toolcat.dev/credential" //nolint:gosec // A label's name.
	// AnnotationHosts on a Secret lists, separated by commas, the only hosts that it may be sent to.
	AnnotationHosts = "toolcat.dev/hosts"
	// LabelCompletion, set to "true" on a ConfigMap, lets a CompletionPolicy read it.
	LabelCompletion = "toolcat.dev/completion"
	// LabelAdmission, set to AdmissionWarn on a Namespace, stores bad descriptors there instead of denying them.
	LabelAdmission = "toolcat.dev/admission"
	// AdmissionWarn is the value of LabelAdmission that softens admission.
	AdmissionWarn = "warn"
	// LabelDiscoveredBy names the MCPBackend whose discovery owns an object.
	LabelDiscoveredBy = "toolcat.dev/discovered-by"
)
