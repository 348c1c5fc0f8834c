<purchase><user>dee</user><time>2026-03-01T14:04:00Z</time></purchase>
