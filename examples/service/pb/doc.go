// Package pb has the service's messages. After a change to events.proto, run this here, with protoc-gen-go on the PATH:
//
//	protoc --go_out=. --go_opt=paths=source_relative events.proto
package pb
