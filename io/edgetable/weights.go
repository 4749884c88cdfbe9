package edgetable

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/walkbeam/walkbeam/io/table"
)

func weights(b *table.Batch, c *table.Column, out []float64, reject func(int, string)) []float64 {
	for i := range b.Rows {
		var weight float64
		switch {
		case c.IsNull(i):
			reject(i, "the weight is null")
		case c.Kind == table.Float:
			weight = c.Floats[i]
		case c.Kind == table.Int:
			weight = float64(c.Ints[i])
		default:
			var err error
			if weight, err = parseWeight(c.At(i), b.DecimalComma); err != nil {
				reject(i, err.Error())
			}
		}
		if !(weight >= 0 && weight <= math.MaxFloat64) {
			reject(i, fmt.Sprintf("the weight is %g, and must be finite and not negative", weight))
		}
		out = append(out, weight)
	}
	return out
}

func parseWeight(text []byte, decimalComma bool) (weight float64, err error) {
	number := bytes.TrimSpace(text)
	if len(number) == 0 {
		return 0, errors.New("the weight is empty")
	}
	if decimalComma || bytes.IndexByte(number, ',') >= 0 {
		if number, err = withDecimalPoint(number, decimalComma); err != nil {
			return 0, err
		}
	}
	weight, err = strconv.ParseFloat(string(number), 64)
	switch {
	case err != nil && spaceGrouping.Match(number):
		return parseWeight(groupingSpace.ReplaceAll(number, nil), false)
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the weight %s is too large", table.Quote(text))
	case err != nil:
		return 0, fmt.Errorf("the weight %s is not a number like 1234.5", table.Quote(text))
	}
	return weight, nil
}

// The ways in which spreadsheets group thousands. With one mark and no decimals, either could be meant.
var (
	oneMark       = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	commaGrouping = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	pointGrouping = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	spaceGrouping = regexp.MustCompile(`^[1-9]\d{0,2}([\pZ'’]\d{3})+(\.\d*)?$`)
	groupingSpace = regexp.MustCompile(`[\pZ'’]`)
)

// withDecimalPoint respells numbers like 0,5 and 1,234.5. The file may have shown that it uses decimal commas.
func withDecimalPoint(number []byte, decimalComma bool) ([]byte, error) {
	comma, point := []byte(","), []byte(".")
	switch {
	case oneMark.Match(number):
		if !decimalComma || bytes.Contains(number, point) {
			return nil, fmt.Errorf("the weight %s could have decimals or thousands; write it like 1234.5", table.Quote(number))
		}
	case commaGrouping.Match(number):
		return bytes.ReplaceAll(number, comma, nil), nil
	case pointGrouping.Match(number):
		number = bytes.ReplaceAll(number, point, nil)
	}
	return bytes.Replace(number, comma, point, 1), nil
}
