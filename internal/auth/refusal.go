package auth

import "net/http"

// The reasons of refusals, for audit records and metrics.
const (
	ReasonMissingCredential   = "MissingCredential"
	ReasonMalformedCredential = "MalformedCredential" //nolint:gosec // A name, not a credential.
	ReasonUnknownCredential   = "UnknownCredential"
	ReasonAmbiguousKey        = "AmbiguousKey"
	ReasonTokenExpired        = "TokenExpired"
	ReasonWrongIssuer         = "WrongIssuer"
	ReasonWrongAudience       = "WrongAudience"
	ReasonWrongNamespace      = "WrongNamespace"
	ReasonBadSignature        = "BadSignature"
	ReasonInvalidClaims       = "InvalidClaims"
	ReasonTokenRejected       = "TokenRejected"
	ReasonIssuerUnavailable   = "IssuerUnavailable"
	ReasonReviewUnavailable   = "TokenReviewUnavailable"
	ReasonCheckDeferred       = "TokenCheckDeferred"
)

// Refusal is why a request has no caller. It is shared, never changed, and holds nothing of the credential.
type Refusal struct {
	// Status is 401, or 503 for a credential that cannot be checked just now.
	Status int
	// Message is for the client.
	Reason, Message string
	// Code is the error code of the challenge, if any.
	Code string
}

func invalid(reason, message string) *Refusal {
	return &Refusal{Status: http.StatusUnauthorized, Reason: reason, Message: message, Code: CodeInvalidToken}
}

func unavailable(reason, cause string) *Refusal {
	return &Refusal{Status: http.StatusServiceUnavailable, Reason: reason, Message: "The token cannot be checked just now: " + cause + ". Try again shortly."}
}

func (r *Refusal) temporary() bool { return r.Status == http.StatusServiceUnavailable }

var (
	refuseMissing = &Refusal{Status: http.StatusUnauthorized, Reason: ReasonMissingCredential,
		Message: "This catalog needs a token in the header Authorization: Bearer <token>."}
	refuseMalformed    = invalid(ReasonMalformedCredential, "Send one Authorization header of the form Bearer <token>.")
	refuseOversized    = invalid(ReasonMalformedCredential, "The token is longer than 32 KiB.")
	refuseUnknown      = invalid(ReasonUnknownCredential, "The token is neither an API key of this catalog nor a JWT signed with a public-key algorithm.")
	refuseAmbiguousKey = invalid(ReasonAmbiguousKey, "This API key is given to several users of the catalog. Each needs a key of their own.")
	refuseExpired      = invalid(ReasonTokenExpired, "The token has expired.")
	refuseEndless      = invalid(ReasonInvalidClaims, "The token has no exp claim.")
	refuseIssuer       = invalid(ReasonWrongIssuer, "This catalog does not accept tokens of this issuer.")
	refuseAudience     = invalid(ReasonWrongAudience, "The token was issued for another audience than this catalog.")
	refuseNamespace    = invalid(ReasonWrongNamespace, "This catalog does not accept ServiceAccounts of this namespace.")
	refuseSignature    = invalid(ReasonBadSignature, "The token is not signed by a key of its issuer.")
	refuseReviewed     = invalid(ReasonTokenRejected, "The cluster does not accept this token. Its pod or ServiceAccount may have been deleted.")
	refuseNoCluster    = invalid(ReasonWrongIssuer, "ServiceAccount tokens cannot be checked without a cluster. Give the catalog API keys, an OIDC issuer or anonymous: true.")

	refuseIssuerDown = unavailable(ReasonIssuerUnavailable, "the keys of its issuer cannot be read")
	refuseReviewDown = unavailable(ReasonReviewUnavailable, "the Kubernetes API server does not answer")
	refuseDeferred   = unavailable(ReasonCheckDeferred, "too many tokens are waiting to be checked")
	refuseUnfinished = unavailable(ReasonCheckDeferred, "the check did not finish")
)
