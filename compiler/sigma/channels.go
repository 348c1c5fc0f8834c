package sigma

import "slices"

// channel is some of the records of Windows event logs.
type channel struct {
	names []string // of the logs, or none for all
	ids   []int    // of the events, or none for all
}

var (
	sysmonLog         = []string{"Microsoft-Windows-Sysmon/Operational"}
	securityLog       = []string{"Security"}
	powerShellLogs    = []string{"Microsoft-Windows-PowerShell/Operational", "PowerShellCore/Operational"}
	oldPowerShellLogs = []string{"Windows PowerShell"}
)

func sysmon(ids ...int) []channel { return []channel{{sysmonLog, ids}} }

// categories follows the taxonomy of the specification, and adds Security's process creation.
var categories = map[string][]channel{
	"process_creation":          {{sysmonLog, []int{1}}, {securityLog, []int{4688}}},
	"file_change":               sysmon(2),
	"network_connection":        sysmon(3),
	"sysmon_status":             sysmon(4, 16),
	"process_termination":       sysmon(5),
	"driver_load":               sysmon(6),
	"image_load":                sysmon(7),
	"create_remote_thread":      sysmon(8),
	"raw_access_thread":         sysmon(9),
	"process_access":            sysmon(10),
	"file_event":                sysmon(11),
	"registry_event":            sysmon(12, 13, 14),
	"registry_add":              sysmon(12),
	"registry_delete":           sysmon(12),
	"registry_set":              sysmon(13),
	"registry_rename":           sysmon(14),
	"create_stream_hash":        sysmon(15),
	"pipe_created":              sysmon(17, 18),
	"wmi_event":                 sysmon(19, 20, 21),
	"dns_query":                 sysmon(22),
	"file_delete":               sysmon(23),
	"clipboard_capture":         sysmon(24),
	"process_tampering":         sysmon(25),
	"file_delete_detected":      sysmon(26),
	"file_block_executable":     sysmon(27),
	"file_block_shredding":      sysmon(28),
	"file_executable_detected":  sysmon(29),
	"sysmon_error":              sysmon(255),
	"ps_classic_start":          {{oldPowerShellLogs, []int{400}}},
	"ps_classic_provider_start": {{oldPowerShellLogs, []int{600}}},
	"ps_classic_script":         {{oldPowerShellLogs, []int{800}}},
	"ps_module":                 {{powerShellLogs, []int{4103}}},
	"ps_script":                 {{powerShellLogs, []int{4104}}},
}

// windowsLogs puts the usual start before the names of some logs.
func windowsLogs(names ...string) []string {
	for i, name := range names {
		names[i] = "Microsoft-Windows-" + name
	}
	return names
}

var serviceBusLogs = []string{"Microsoft-ServiceBus-Client", "Microsoft-ServiceBus-Client/Operational", "Microsoft-ServiceBus-Client/Admin"}

// services gives the logs of each. Where the taxonomy has a log's display name, its channel's is here too.
var services = map[string][]string{
	"application":            {"Application"},
	"application-experience": windowsLogs("Application-Experience/Program-Telemetry", "Application-Experience/Program-Compatibility-Assistant"),
	"applocker":              windowsLogs("AppLocker/MSI and Script", "AppLocker/EXE and DLL", "AppLocker/Packaged app-Deployment", "AppLocker/Packaged app-Execution"),
	"appmodel-runtime":       windowsLogs("AppModel-Runtime/Admin"),
	"appxdeployment-server":  windowsLogs("AppXDeploymentServer/Operational"),
	"appxpackaging-om":       windowsLogs("AppxPackaging/Operational"),
	"bitlocker":              windowsLogs("BitLocker/BitLocker Management"),
	"bits-client":            windowsLogs("Bits-Client/Operational"),
	"capi2":                  windowsLogs("CAPI2/Operational"),

	"certificateservicesclient-lifecycle-system": windowsLogs("CertificateServicesClient-Lifecycle-System/Operational"),

	"codeintegrity-operational":   windowsLogs("CodeIntegrity/Operational"),
	"dhcp":                        windowsLogs("DHCP-Server/Operational"),
	"diagnosis-scripted":          windowsLogs("Diagnosis-Scripted/Operational"),
	"dns-client":                  windowsLogs("DNS Client Events/Operational", "DNS-Client/Operational"),
	"dns-server":                  {"DNS Server"},
	"dns-server-analytic":         windowsLogs("DNS-Server/Analytical", "DNSServer/Analytical"),
	"dns-server-audit":            windowsLogs("DNS-Server/Audit", "DNSServer/Audit"),
	"driver-framework":            windowsLogs("DriverFrameworks-UserMode/Operational"),
	"firewall-as":                 windowsLogs("Windows Firewall With Advanced Security/Firewall"),
	"hyper-v-worker":              windowsLogs("Hyper-V-Worker", "Hyper-V-Worker-Admin"),
	"iis-configuration":           {"Microsoft-IIS-Configuration/Operational"},
	"kernel-event-tracing":        windowsLogs("Kernel-EventTracing", "Kernel-EventTracing/Admin"),
	"kernel-shimengine":           windowsLogs("Kernel-ShimEngine/Operational", "Kernel-ShimEngine/Diagnostic"),
	"ldap":                        windowsLogs("LDAP-Client/Debug"),
	"lsa-server":                  windowsLogs("LSA/Operational"),
	"microsoft-servicebus-client": serviceBusLogs,
	"msexchange-management":       {"MSExchange Management"},
	"ntfs":                        windowsLogs("Ntfs/Operational"),
	"ntlm":                        windowsLogs("NTLM/Operational"),
	"openssh":                     {"OpenSSH/Operational"},
	"powershell":                  powerShellLogs,
	"powershell-classic":          oldPowerShellLogs,
	"printservice-admin":          windowsLogs("PrintService/Admin"),
	"printservice-operational":    windowsLogs("PrintService/Operational"),
	"security":                    securityLog,
	"security-mitigations":        windowsLogs("Security-Mitigations/Kernel Mode", "Security-Mitigations/User Mode", "Security-Mitigations/KernelMode", "Security-Mitigations/UserMode"),
	"sense":                       windowsLogs("SENSE/Operational"),
	"servicebus-client":           serviceBusLogs,
	"shell-core":                  windowsLogs("Shell-Core/Operational"),
	"smbclient-connectivity":      windowsLogs("SmbClient/Connectivity"),
	"smbclient-security":          windowsLogs("SmbClient/Security"),
	"smbserver-connectivity":      windowsLogs("SMBServer/Connectivity"),
	"sysmon":                      sysmonLog,
	"system":                      {"System"},
	"taskscheduler":               windowsLogs("TaskScheduler/Operational"),

	"terminalservices-localsessionmanager": windowsLogs("TerminalServices-LocalSessionManager/Operational"),

	"vhdmp":     windowsLogs("VHDMP/Operational", "VHDMP-Operational"),
	"windefend": windowsLogs("Windows Defender/Operational"),
	"wmi":       windowsLogs("WMI-Activity/Operational"),
}

// within lets records that are known to be of some logs go by their event ids alone.
func within(channels []channel, logs []string) []channel {
	for _, c := range channels {
		if logs != nil && c.ids != nil && slices.Equal(c.names, logs) {
			return []channel{{ids: c.ids}}
		}
	}
	return channels
}

// channelsOf returns where Windows keeps the records of a log source, or nil if it is not known to.
func channelsOf(l LogSource) (channels []channel) {
	switch {
	case l.Product != "windows" && (l.Product != "" || l.Category == ""):
		return nil
	case l.Category == "" && l.Service == "":
		return []channel{{}}
	case l.Category == "" && services[l.Service] != nil:
		return []channel{{names: services[l.Service]}}
	}
	for _, c := range categories[l.Category] {
		if l.Service == "" || slices.Equal(c.names, services[l.Service]) {
			channels = append(channels, c)
		}
	}
	return channels
}
