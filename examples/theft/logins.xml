<login><user>ann</user><time>2026-03-01T14:00:10Z</time></login>
<login><user>bob</user><time>2026-03-01T14:00:12Z</time></login>
<login><user>cy</user><time>2026-03-01T14:01:10Z</time></login>
<login><user>dee</user><time>2026-03-01T14:02:05Z</time></login>
