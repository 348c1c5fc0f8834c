package check

import "github.com/cepgen/cepgen/compiler/syntax"

func (c *checker) checkStreams(files []*syntax.File) {
	for _, file := range files {
		if file.Streams != nil {
			c.report.Errorf(file.Streams[0].At(), "stream statements are not supported yet")
		}
	}
}
