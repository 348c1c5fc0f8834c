package sigma

// A Windows record comes in one of four forms:
//
//	flat JSON    {"Channel": ..., "EventID": 1, "Image": ...}
//	event XML    <Event><System>...</System><EventData><Data Name="Image">...
//	evtx_dump    {"Event": {"System": {...}, "EventData": {"Image": ...}}}, with attributes under "#attributes"
//	Winlogbeat   {"winlog": {"channel": ..., "event_id": 1, "event_data": {"Image": ...}}}
//
// A declaration has a selector for each, and a field a path for each.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func windowsSelectors(channels []channel) []string {
	system := channelTest(channels, "System/Channel", "System/EventID", "System/EventID/`#text`")
	return []string{
		"/*[" + channelTest(channels, "Channel", "EventID") + "]",
		"/*[" + channelTest(channels, "winlog/channel", "winlog/event_id") + "]",
		"/*/Event[" + system + "]",
		"/Event[" + system + "]",
	}
}

// channelTest spells a predicate, given the paths of a record's channel and event id.
func channelTest(channels []channel, namePath string, idPaths ...string) string {
	var alternatives []string
	for _, c := range channels {
		var terms, names, ids, idTests []string
		for _, name := range c.names {
			names = append(names, quote(strings.ToLower(name))) // forwarders differ in its case
		}
		for _, id := range c.ids {
			ids = append(ids, strconv.Itoa(id))
		}
		for _, path := range idPaths {
			idTests = append(idTests, oneOf(path, ids))
		}
		if names != nil {
			terms = append(terms, oneOf("lower("+namePath+")", names))
		}
		switch {
		case ids == nil && names == nil:
			terms = []string{namePath, idPaths[0]}
		case ids == nil:
		case len(idTests) > 1 && (names == nil || slices.Equal(c.names, oldPowerShellLogs)): // its ids have attributes
			terms = append(terms, "("+strings.Join(idTests, " OR ")+")")
		default:
			terms = append(terms, idTests[0])
		}
		alternatives = append(alternatives, strings.Join(terms, " AND "))
	}
	return strings.Join(alternatives, " OR ")
}

func oneOf(subject string, constants []string) string {
	if len(constants) == 1 {
		return subject + " = " + constants[0]
	}
	return subject + " IN (" + strings.Join(constants, ", ") + ")"
}

var windowsTimePaths = slices.Concat(systemAttribute("TimeCreated", "SystemTime"), strings.Fields("@timestamp TimeCreated SystemTime UtcTime EventTime ts"))

func systemAttribute(element, name string) []string {
	return []string{"System/" + element + "/@" + name, "System/" + element + "/`#attributes`/" + name}
}

// systemPaths are those of the fields in System, besides their own names in flat JSON.
var systemPaths = map[string][]string{
	"EventID":                       {"System/EventID", "System/EventID/`#text`", "winlog/event_id"},
	"Channel":                       {"System/Channel", "winlog/channel"},
	"Computer":                      {"System/Computer", "winlog/computer_name", "Hostname"},
	"EventRecordID":                 {"System/EventRecordID", "winlog/record_id", "RecordNumber"},
	"Provider_Name":                 append(systemAttribute("Provider", "Name"), "winlog/provider_name", "ProviderName", "SourceName"),
	"Provider_Guid":                 append(systemAttribute("Provider", "Guid"), "winlog/provider_guid", "ProviderGuid"),
	"Provider_EventSourceName":      systemAttribute("Provider", "EventSourceName"),
	"EventID_Qualifiers":            systemAttribute("EventID", "Qualifiers"),
	"TimeCreated_SystemTime":        windowsTimePaths,
	"Execution_ProcessID":           append(systemAttribute("Execution", "ProcessID"), "winlog/process/pid", "ExecutionProcessID"),
	"Execution_ThreadID":            append(systemAttribute("Execution", "ThreadID"), "winlog/process/thread/id", "ThreadID"),
	"Correlation_ActivityID":        append(systemAttribute("Correlation", "ActivityID"), "winlog/activity_id", "ActivityID"),
	"Correlation_RelatedActivityID": append(systemAttribute("Correlation", "RelatedActivityID"), "winlog/related_activity_id"),
	"Security_UserID":               append(systemAttribute("Security", "UserID"), "winlog/user/identifier", "UserID"),
	// Data is what has no name. Winlogbeat numbers it, and some forwarders keep only the message.
	"Data": {"EventData/Data/`#text`", "EventData/Data", "winlog/event_data/*", "Message"},
}

// laterPaths are tried after EventData and UserData. Most are where Winlogbeat's modules move a field.
var laterPaths = map[string]string{
	"Level": "System/Level", "Task": "System/Task", "Opcode": "System/Opcode", "Keywords": "System/Keywords", "Version": "System/Version",
	"Message":      "RenderingInfo/Message message",
	"ComputerName": "Computer System/Computer winlog/computer_name Hostname",

	"Image": "process/executable", "SourceImage": "process/executable", "CommandLine": "process/command_line",
	"ParentImage": "process/parent/executable", "ParentCommandLine": "process/parent/command_line",
	"CurrentDirectory": "process/working_directory", "OriginalFileName": "process/pe/original_file_name",
	"TargetFilename": "file/path", "ImageLoaded": "file/path", "PipeName": "file/name", "TargetObject": "registry/path",
	"SourceIp": "source/ip", "SourcePort": "source/port", "SourceHostname": "source/domain", "Protocol": "network/transport",
	"DestinationIp": "destination/ip", "DestinationPort": "destination/port", "DestinationHostname": "destination/domain",
	"QueryName": "dns/question/name", "ScriptBlockText": "powershell/file/script_block_text",
}

// securityNames are those that event 4688 has for Sysmon's fields, in the order in which to try both.
var securityNames = map[string][]string{
	"Image":           {"Image", "NewProcessName"},
	"ParentImage":     {"ParentImage", "ParentProcessName"},
	"ProcessId":       {"NewProcessId", "ProcessId"},
	"ParentProcessId": {"ParentProcessId", "ProcessId"},
	"LogonId":         {"LogonId", "SubjectLogonId"},
}

func (s *source) isProcessCreation() bool {
	return s.isWindows() && s.logSource.Category == "process_creation"
}

func (s *source) windowsPaths(field string) (paths []string) {
	if system := systemPaths[field]; system != nil {
		return append([]string{field}, system...)
	}
	// The events of the categories are known: no name has a space, and none has UserData.
	known := categories[s.logSource.Category] != nil
	names := []string{field}
	if s.isProcessCreation() && securityNames[field] != nil {
		names = securityNames[field]
	} else if !known {
		names = slices.Compact(append(names, withSpaces(field)))
	}
	for i, name := range names {
		own := step(name)
		if i == 0 {
			own = dottedPath(name)
		}
		paths = append(paths, own, "EventData/"+step(name), "EventData/Data[@Name = "+quote(name)+"]", "winlog/event_data/"+step(name))
		if !known {
			paths = append(paths, "UserData/*/"+step(name), "winlog/user_data/"+step(name))
		}
	}
	return append(paths, strings.Fields(laterPaths[field])...)
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

// withSpaces undoes the dropping of spaces: SAMUserAccount was "SAM User Account".
func withSpaces(field string) string {
	return strings.ReplaceAll(wordStart.ReplaceAllString(field, "$1$3 $2$4"), "_", " ")
}

// computed spells the fields of Sysmon's that event 4688 has in another form, and is empty for others.
func (s *source) computed(field string) string {
	if !s.isProcessCreation() || s.mapping.fields[field] != nil || s.mapping.line != nil {
		return ""
	}
	sysmons := func() string {
		return s.declare("sysmon "+field, "Sysmon"+field, func() string { return s.reading(field) })
	}
	switch field {
	case "User": // the target is "-" unless the process runs as another user
		return fmt.Sprintf(`coalesce(%s, CASE WHEN %s != '-' THEN concat(%s, '\', %[2]s) ELSE concat(%[4]s, '\', %s) END)`, sysmons(),
			s.value("TargetUserName"), s.value("TargetDomainName"), s.value("SubjectDomainName"), s.value("SubjectUserName"))
	case "IntegrityLevel":
		text := "coalesce(" + sysmons() + ", CASE"
		for i, level := range []string{"Untrusted", "Low", "Medium", "High", "System"} {
			text += fmt.Sprintf("\n    WHEN %s = 'S-1-16-%d' THEN '%s'", s.value("MandatoryLabel"), 4096*i, level)
		}
		return text + " END)"
	}
	return ""
}

// telling are the fields that say most about a record of each category.
var telling = map[string]string{
	"process_creation":     "Image CommandLine ParentImage User",
	"network_connection":   "Image DestinationIp DestinationPort",
	"driver_load":          "ImageLoaded",
	"image_load":           "Image ImageLoaded",
	"create_remote_thread": "SourceImage TargetImage",
	"process_access":       "SourceImage TargetImage GrantedAccess",
	"file_change":          "Image TargetFilename",
	"file_event":           "Image TargetFilename",
	"file_delete":          "Image TargetFilename",
	"create_stream_hash":   "Image TargetFilename",
	"registry_event":       "Image TargetObject",
	"registry_add":         "Image TargetObject",
	"registry_delete":      "Image TargetObject",
	"registry_set":         "Image TargetObject Details",
	"pipe_created":         "Image PipeName",
	"dns_query":            "Image QueryName",
}

func (s *source) windowsAlertFields() []string {
	return strings.Fields("Computer Channel EventID EventRecordID " + telling[s.logSource.Category])
}
