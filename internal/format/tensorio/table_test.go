package tensorio

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// reading is a tensor or a refusal as describe spells it, and a part of the remark, which is empty if there is none.
type reading struct{ source, want, remark string }

func (r reading) check(t *testing.T, read func(source string, hint Hint) (ops.AnyTensor, error)) {
	t.Helper()
	var remarks []string
	tensor, err := read(r.source, Hint{Remark: func(remark string) { remarks = append(remarks, remark) }})
	if got := describe(tensor, err); got != r.want && (err == nil || !strings.Contains(got, r.want)) {
		t.Errorf("%q: got %s, want %s", r.source, got, r.want)
	}
	if len(remarks) != min(len(r.remark), 1) || !strings.Contains(strings.Join(remarks, ""), r.remark) {
		t.Errorf("%q: got the remarks %q, want %q", r.source, remarks, r.remark)
	}
}

func fromText(text string, hint Hint) (ops.AnyTensor, error) {
	return ParseText([]byte(text), hint, limit.Limits{})
}

func fromFolder(folder string) func(string, Hint) (ops.AnyTensor, error) {
	return func(name string, hint Hint) (ops.AnyTensor, error) {
		return Load("testdata/"+folder+"/"+name, hint, limit.Limits{})
	}
}

func TestSavedTables(t *testing.T) {
	for _, r := range []reading{
		{"acct.csv", `line 1, column 1: "(1.00)" is not a number`, ""},
		{"na_first.csv", `line 1, column 1: "NA" is not a number`, ""},
		{"dashzero.csv", `line 2, column 1: "-" is not a number`, ""},
		{"pandas_nanrow.csv", "line 3, column 1: a cell is empty", ""},
		{"nbhyphen.csv", "3x3 [-1 -2 -1 0 0 0 1 2 1]", ""},
		{"pandas_noindex.csv", "3x3 [0 1 2 1.5 2.5 3.5 4.5 5.5 6.5]", "pandas_noindex.csv: kept line 1"},
		{"pandas_named_index.csv", "2x4 [0 1.5 2.5 3.5 1 4.5 5.5 6.5]", `"row,a,b,c" (line 1); kept column 1`},
		{"r_table.txt", "2x3 [1.5 2.5 3.5 4.5 5.5 6.5]", "(line 1) and the index (column 1)"},
		{"decomma_col.csv", "3x2 [0 5 1 25 -2 75]", `"0,5" could be one number`},
	} {
		r.check(t, fromFolder("tables"))
	}
	for _, name := range []string{"plain.csv", "excel.csv", "savetxt.txt", "torch-print.txt", "nested.json"} {
		reading{name, "3x4 [1.5 -2 3 4 5 6.25 -7 8 9 10 11 -12.5]", ""}.check(t, fromFolder("same"))
	}
}

func TestWhatIsLeftOutIsReported(t *testing.T) {
	for text, remark := range map[string]string{
		"a,b\n5,6\n7,9":                            `left out the header "a,b" (line 1)`,
		"Column 1,Column 2\n5,6\n7,9":              `the header "Column 1,Column 2"`,
		"Layer 1 weights\n\n5 6\n7 9":              `the title "Layer 1 weights" (line 1)`,
		"3x3 kernel; cut\n2024-01-05\n5,6\n7,9":    "(lines 1 to 2)",
		"Report 2024,\n,\na,b\n5,6\n7,9\n,":        `(lines 1 to 2) and the header "a,b" (line 3) and the closing line`,
		",0,1\n3,5,6\n8,7,9":                       "and the index (column 1)",
		";a;b\nx;5;6\ny;7;9":                       "and the index (column 1)",
		"x,5,6\ny,7,9":                             "left out the index (column 1)",
		"   a  b\n0  5  6\n1  7  9":                "and the index (column 1)",
		"   0  1\n0  5  6\n1  7  9":                "and the index (column 1)",
		"| |0|1|\n|--:|--:|--:|\n|0|5|6|\n|1|7|9|": "and the index (column 1)",
		",5,6,\n,7,9,":                             "1 empty column at the left and 1 empty column at the right",
		"weights\n[[5, 6], [7, 9]]":                `the title "weights"`,
	} {
		reading{text, "2x2 [5 6 7 9]", remark}.check(t, fromText)
	}
}

func TestWhatCouldBeLabelsIsReported(t *testing.T) {
	for _, r := range []reading{
		{"0,1,2\n7,8,9", "2x3 [0 1 2 7 8 9]", "kept line 1"},
		{"2019 2020 2021\n.5 .5 .5", "2x3 [2019 2020 2021 0.5 0.5 0.5]", "kept line 1"},
		{"0\n1.5\n2", "3x1 [0 1.5 2]", "kept line 1"},
		{"0,5,6\n1,7,8", "2x3 [0 5 6 1 7 8]", "kept column 1"},
		{"id,a\n1,5\n2,7", "2x2 [1 5 2 7]", "kept column 1"},
		{"id,a\n3,0.5\n8,1.5", "2x2 [3 0.5 8 1.5]", "kept column 1"},
		{"row,0,1\n0,5,6\n1,7,8", "2x3 [0 5 6 1 7 8]", "kept column 1"},
		{"V1 V2\n1 5 6\n2 7 8", "2x3 [1 5 6 2 7 8]", "kept column 1"},
		{"1,5\n2,5\n3,5", "3x2 [1 5 2 5 3 5]", "could be one number"},
		{"1,000\n2,500", "2x2 [1 0 2 500]", `"000" on line 1 as a number of its own`},
		{"1,5,2,05", "4 [1 5 2 5]", `"05" on line 1`},
		{"7 500 3 250\n9 000 1 125", "2x4 [7 500 3 250 9 0 1 125]", `"000" on line 2`},
		{"#,a\n1,5\n2,7", "2x2 [1 5 2 7]", `the header "#,a" (line 1); kept column 1`},
		{"#\ta\tb\n1\t5\t6\n2\t7\t8", "2x3 [1 5 6 2 7 8]", "(line 1); kept column 1"},
		{"5\n7\n\n9\n", "3x1 [5 7 9]", "skipped the empty line 3"},
	} {
		r.check(t, fromText)
	}
}

func TestCleanTablesGetNoRemark(t *testing.T) {
	for text, want := range map[string]string{
		"1,2,3\n4,5,6":                      "2x3 [1 2 3 4 5 6]",
		"0,1,2\n3,4,5":                      "2x3 [0 1 2 3 4 5]",
		"1,2\n3,4\n5,6":                     "3x2 [1 2 3 4 5 6]",
		"1,0\n0,1":                          "2x2 [1 0 0 1]",
		"1 2 1\n2 4 2":                      "2x3 [1 2 1 2 4 2]",
		"07 10\n12 03":                      "2x2 [7 10 12 3]",
		"\n5\n# a comment\n7\n\n":           "2x1 [5 7]",
		"0,1,2":                             "3 [0 1 2]",
		"0.0,1.0\n7.0,9.0":                  "2x2 [0 1 7 9]",
		"nan,inf\n\n# a comment\n1,2":       "2x2 [NaN +Inf 1 2]",
		"# shape: 2x1x2\n0,1\n7,9":          "2x1x2 [0 1 7 9]",
		"A =\n\n 1 2\n 3 4":                 "2x2 [1 2 3 4]",
		"[[0, 1], [7, 9]]":                  "2x2 [0 1 7 9]",
		"Parameter containing:\ntensor([1,": "never closed",
	} {
		reading{text, want, ""}.check(t, fromText)
	}
}

func TestAnUnreadableRowIsRefusedWhereverItStands(t *testing.T) {
	for cell := range strings.FieldsSeq("NA n/a null None - -- — ? (1.00) $5 5% 1/9 1.0f #N/A") {
		for _, separator := range []string{",", ";", "\t", " "} {
			for at := range 3 {
				rows := []string{"1_2_3", "4_5_6", "7_8_9"}
				rows[at] = cell + "_" + cell + "_" + cell
				text := strings.ReplaceAll(strings.Join(rows, "\n"), "_", separator)
				reading{text, fmt.Sprintf("line %d, column 1: %q is not a number", at+1, cell), ""}.check(t, fromText)
			}
		}
	}
	for text, want := range map[string]string{
		"one,two,3\n4,5,6":   `line 1, column 1: "one" is not a number; if the line is a title`,
		"a,b\n,\n1,2":        "line 2, column 1: a cell is empty",
		"a,b\n1,\n3,":        "line 2, column 2: a cell is empty",
		"1\t2\n\t\n3\t4":     "line 2, column 1: a cell is empty",
		"1\n\"\"\n3":         "line 2, column 1: a cell is empty",
		",a,b\n0,1,2\n1,3,x": `line 3, column 3: "x"`,
		"1\n2,5":             "one column with decimal commas",
	} {
		reading{text, want, ""}.check(t, fromText)
	}
}

func TestIntegersKeepAllTheirBits(t *testing.T) {
	const want = "[9007199254740993,-9223372036854775808,9223372036854775807,1000]"
	for _, text := range []string{
		want, strings.Trim(want, "[]"), "9007199254740993.0;-9223372036854775808;9223372036854775807;1e3",
		`{"dtype":"int64","shape":[4],"data":[9.007199254740993e15,-9223372036854775808,9223372036854775807.0,1e3]}`,
	} {
		tensor, err := fromText(text, Hint{})
		if err != nil || !strings.Contains(string(AppendJSON(nil, tensor)), want) {
			t.Errorf("%s: got %s", text, describe(tensor, err))
		}
	}
	for _, text := range []string{"[9223372036854775808]", "[-9223372036854775809]", "[9007199254740993, 0.5]"} {
		var remark string
		tensor, err := fromText(text, Hint{Remark: func(r string) { remark = r }})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := catalog.Convert(tensor, ops.Int64); err == nil || !strings.Contains(remark, "as a float") {
			t.Errorf("%s: as int64 it gave %v, with the remark %q", text, err, remark)
		}
		object := `{"dtype":"int64","shape":[` + fmt.Sprint(1+strings.Count(text, ",")) + `],"data":` + text + "}"
		reading{object, "does not fit int64", ""}.check(t, fromText)
	}
}
