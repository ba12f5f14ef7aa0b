// Package downstream tests tokgen from the outside, as a dependency of someone else's
// module. The tests that build such modules are slow, and need git and the build tag
// "downstream".
package downstream
