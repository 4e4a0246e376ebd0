package decimal

import (
	"math/big"
	"testing"
)

func TestAgreesWithBigRat(t *testing.T) {
	literals := []string{"0", "-0.0", "0e5", "1", "1.0", "10e-1", "0.1E+1", "-1", "100", "1e2", "0.01", "1.5", "15e-1", "9007199254740993", "1e18", "1e-30"}
	for _, a := range literals {
		x, _ := new(big.Rat).SetString(a)
		if value, ok := Parse(a).Int64(); Parse(a).IsInteger() != x.IsInt() || ok && x.Cmp(big.NewRat(value, 1)) != 0 {
			t.Errorf("%s is read as %+v", a, Parse(a))
		}
		for _, b := range literals {
			if y, _ := new(big.Rat).SetString(b); Equal([]byte(a), []byte(b)) != (x.Cmp(y) == 0) {
				t.Errorf("%s and %s", a, b)
			}
		}
	}
	if Equal([]byte("1e99999999999999999998"), []byte("1e99999999999999999999")) || Width([]byte("1e-99999999999999999999")) < 1<<30 {
		t.Error("an exponent overflowed")
	}
}
