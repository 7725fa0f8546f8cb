package lesson

// For returns the lesson with a student's own numbers.
func (l *Lesson) For(student string) (*Lesson, error) {
	own := *l
	own.Student = student
	return &own, nil
}
