// Package norm holds the normalizers.
//
// Most text needs little or no change, so each step first lets a [Sieve] pass over what
// is proven plain, and looks at single characters only where the sieve stops.
package norm
