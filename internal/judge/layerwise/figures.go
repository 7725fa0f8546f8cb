package layerwise

// Figures say how far a dumped tensor is from the model's. Codes count as the real values that they stand for.
type Figures struct {
	// MaxError is the largest |got − want|. It is +Inf, and the others are NaN, if only one side of a cell is finite.
	MaxError float64
	// SNR is 10·log₁₀(Σ want² / Σ (got − want)²), in decibels: +Inf for equal tensors.
	SNR float64
	// Cosine is that of the angle between the tensors: 1 if both are zero, and 0 if one is.
	Cosine float64
}
