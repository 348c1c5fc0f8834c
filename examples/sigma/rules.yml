title: Certutil downloads a file
id: 7d0c3a52-5b1e-4c87-9a46-0e2f6b8d1c01
author: The cepgen authors
level: high
tags: [attack.command-and-control, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  selection:
    Image|endswith: '\certutil.exe'
    CommandLine|contains|windash: ' -urlcache '
  filter:
    ParentImage|startswith: 'C:\Program Files\Updater\'
  condition: selection and not filter
---
title: Failed logon
name: failed_logon
logsource: {product: windows, service: security}
detection:
  selection: {EventID: 4625}
  condition: selection
---
title: Password spraying
id: 7d0c3a52-5b1e-4c87-9a46-0e2f6b8d1c02
author: The cepgen authors
level: medium
correlation:
  type: value_count
  rules: [failed_logon]
  group-by: [IpAddress]
  timespan: 5m
  condition: {field: TargetUserName, gte: 3}
