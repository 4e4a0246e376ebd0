package v1alpha1

// HTTPCall maps a tool's arguments to one HTTP request.
type HTTPCall struct {
	// The request's method.
	// +kubebuilder:validation:Enum=GET;HEAD;POST;PUT;PATCH;DELETE;OPTIONS
	Method string `json:"method"`

	// Added to the backend's own path. Each `{placeholder}` takes the argument of that name.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^/[^?#\s]*$`
	Path string `json:"path"`
}
