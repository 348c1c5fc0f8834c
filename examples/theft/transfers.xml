<transfer><user>bob</user><time>2026-03-01T14:01:00Z</time></transfer>
<transfer><user>ann</user><time>2026-03-01T14:01:30Z</time></transfer>
<transfer><user>cy</user><time>2026-03-01T14:20:00Z</time></transfer>
