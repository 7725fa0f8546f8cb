package lesson

import (
	"slices"
	"strings"
	"testing"
)

func TestAnswersAsStudentsTypeThem(t *testing.T) {
	for _, c := range []struct {
		predict string
		want    []float64
		texts   []string
	}{
		{Parameters, []float64{1792}, []string{"1792", "1,792", "1 792", "1\u202f792", "1.792", "1'792", "= 1792", "１７９２"}},
		{MultiplyAdds, []float64{1769472}, []string{"1,769,472", "1.769.472", "1_769_472", "1.769472e6"}},
		{Value, []float64{1.5}, []string{"1 1/2", "1½", "1 ½", "3/2", "3 ÷ 2", "1,5", "+1.5", "(1.5)", "1,50"}},
		{Gradient, []float64{-2.75}, []string{"−2¾", "-2 3/4", "– 2.75", "-11/4", "11/-4", "-2,75"}},
		{Value, []float64{0.5}, []string{"½", ".5", "0,5", "0,500"}},
		{Value, []float64{1792.5}, []string{"1,792.5", "1 792.5", "1792,5"}},
		{Value, []float64{1.792}, []string{"1.792"}},
		{Size, []float64{3, 4}, []string{"3 by 4", "3 BY 4", "3,4", "3 4", "[3, 4]", "3*4", "3ｘ4"}},
		{Size, []float64{1, 224}, []string{"1,224", "1 224"}},
		{Stride, []float64{0.5}, []string{"1/2", "0,5", "½"}},
		{Padding, []float64{1.5, 0.5}, []string{"1½ x ½", "3/2 by 1/2"}},
	} {
		for _, text := range c.texts {
			if got, err := (&Question{Predict: c.predict}).read(text); !slices.Equal(got, c.want) {
				t.Errorf("%q for a %s is %v, %v; want %v", text, c.predict, got, err, c.want)
			}
		}
	}
}

func TestADoubtfulAnswerGetsAMessage(t *testing.T) {
	for _, c := range []struct{ predict, text, want string }{
		{Value, "1,792", "could be 1.792 or 1792"},
		{Stride, "1 1/2", "could be one number or two"},
		{Value, "1 3/2", "cannot be read"},
		{Value, "3, 4", "cannot be read"},
		{Value, "3²", "cannot be read"},
		{Value, "1.5½", "cannot be read"},
		{Parameters, "17,92", "type one whole number"},
		{Parameters, "3*3*64", "type one whole number"},
		{Parameters, "1.8k", "type one whole number"},
		{Size, "", "cannot be read"},
	} {
		if _, err := (&Question{Predict: c.predict}).Judge(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for a %s gave %v, want %q", c.text, c.predict, err, c.want)
		}
	}
}

func TestAnAnswerWithTooFewDigitsIsToldSo(t *testing.T) {
	q := ask(t, "op: avg_pool2d ¶ input: [[4,4,6]] ¶ window: 1,3 ¶ predict: value") // 14/3
	for text, want := range map[string]bool{
		"4.7": true, "4.6": true, "4.66": true, "4,7": true,
		"4.67": false, "14/3": false, "5": false, "4": false, "4.5": false, "4.68": false, "-4.7": false,
	} {
		if v, err := q.Judge(text); err != nil || slices.Contains(v.Mistakes, tooFewDigits) != want || want && v.Right {
			t.Errorf("%s gave %v, %v", text, v, err)
		}
	}
	if !shortens(-0.3, -1.0/3) || !shortens(43, 130.0/3) || shortens(120, 123) {
		t.Error("only an answer that is not whole can be cut short, of either sign and any size")
	}
}

func FuzzAnswer(f *testing.F) {
	for _, text := range []string{"28", "1 1/2", "−2¾", "1,792", "3 by 4", "nan", "1e400", "\x1b[2J21", "21\u0085"} {
		f.Add(text)
	}
	var questions []*Question
	for _, c := range byHand {
		questions = append(questions, ask(f, c.entries))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, q := range questions {
			v, err := q.Judge(text)
			right, _ := q.Check(text)
			if v.Right != right || (err != nil || right) && v.Mistakes != nil {
				t.Fatalf("Check gives %v, and Judge %v, %v", right, v, err)
			}
			said := v.Why(text)
			if err != nil {
				said = err.Error()
			}
			if strings.ContainsFunc(said, func(r rune) bool { return r < ' ' }) {
				t.Fatalf("%q has a control character", said)
			}
		}
	})
}
