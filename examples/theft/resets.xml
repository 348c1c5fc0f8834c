<reset><user>ann</user><time>2026-03-01T14:00:30Z</time></reset>
<reset><user>bob</user><time>2026-03-01T14:00:35Z</time></reset>
<reset><user>cy</user><time>2026-03-01T14:01:20Z</time></reset>
<reset><user>dee</user><time>2026-03-01T14:02:20Z</time></reset>
