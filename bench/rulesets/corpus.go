package rulesets

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Corpus is SigmaHQ's rules and samples, unpacked.
type Corpus struct {
	Rules   string // a folder
	Samples string // a folder, in which a sample is named after the id of its rule
	Log     string // a recording of a Windows domain, as flat JSON lines
}

// UnpackCorpus unpacks them from the folder of public data into another.
func UnpackCorpus(dir string) (Corpus, error) {
	c := Corpus{filepath.Join(dir, "rules"), filepath.Join(dir, "samples"), filepath.Join(dir, "backdoor.jsonl")}
	return c, errors.Join(
		gunzip("rules.tar.gz", c.Rules, untar),
		gunzip("regression.tar.gz", c.Samples, untar),
		gunzip("backdoor.jsonl.gz", c.Log, save),
	)
}

func gunzip(name, to string, write func(string, io.Reader) error) error {
	f, err := os.Open(filepath.Join(os.Getenv(DataVariable), "sigma", name))
	if err != nil {
		return err
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return write(to, r)
}

func untar(dir string, r io.Reader) error {
	archive := tar.NewReader(r)
	for {
		switch header, err := archive.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !filepath.IsLocal(header.Name):
			return fmt.Errorf("the archive has a file outside its folder: %q", header.Name)
		case header.Typeflag == tar.TypeReg:
			if err := save(filepath.Join(dir, header.Name), archive); err != nil {
				return err
			}
		}
	}
}

func save(path string, r io.Reader) error {
	content, err := io.ReadAll(r)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
