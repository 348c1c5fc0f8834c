// Package pb has generated protobuf messages for tests. They are checked in, so that go generate
// needs no protoc. After a change to a .proto file, run this here, with protoc-gen-go on the PATH:
//
//	protoc --go_out=. --go_opt=paths=source_relative pay.proto sealed.proto
package pb
