package compare

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/tokgen/tokgen/internal/host/terminal"
)

// The chart's measures, in pixels.
const (
	chartWidth, margin   = 820, 20
	barsFrom, barsWidth  = 300, 340
	rowHeight, barHeight = 24, 16
	labelLength          = 38 // characters
)

var colours = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777"}

// label keeps the end of a long name, which tells paths apart.
func label(name string) string {
	chars := []rune(terminal.Printable(name, ""))
	if len(chars) > labelLength {
		chars = append([]rune("…"), chars[len(chars)-labelLength+1:]...)
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(string(chars))) // a Builder does not fail
	return escaped.String()
}

// Chart draws bytes per token as SVG. The results of one text must stand together.
func Chart(results []Result) []byte {
	var bars bytes.Buffer
	most := 1.0
	for _, r := range results {
		most = max(most, r.BytesPerToken)
	}
	y := 50
	row := 0
	for i, r := range results {
		if i == 0 || r.Text != results[i-1].Text {
			y += rowHeight + 10
			row = 0
			fmt.Fprintf(&bars, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">%s</text>\n", margin, y, label(r.Text))
		}
		y += rowHeight
		width := barsWidth * r.BytesPerToken / most
		note := ""
		if r.UnknownShare >= 0.0005 { // a run of unknown text is one token, which flatters the bar
			note = fmt.Sprintf(" (%.1f%% unknown)", 100*r.UnknownShare)
		}
		fmt.Fprintf(&bars, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", barsFrom-8, y, label(r.Source))
		fmt.Fprintf(&bars, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", barsFrom, y-barHeight+3, width, barHeight, colours[row%len(colours)])
		fmt.Fprintf(&bars, "<text x=\"%.1f\" y=\"%d\">%.2f%s</text>\n", barsFrom+width+6, y, r.BytesPerToken, note)
		row++
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="#222">
<title>Bytes per token</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%[3]d" y="30" font-size="17" font-weight="bold">Bytes per token</text>
<text x="%[3]d" y="50" fill="#555">A longer bar is fewer tokens for the same text.</text>
%[4]s</svg>
`, chartWidth, y+margin, margin, &bars)
}

// IsChart reports whether r starts as a Chart does.
func IsChart(r io.Reader) bool {
	const want = "<svg "
	start, _ := io.ReadAll(io.LimitReader(r, int64(len(want))))
	return string(start) == want
}
