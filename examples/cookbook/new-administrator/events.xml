<Events>
<Event>
  <System><EventID>4720</EventID><TimeCreated SystemTime="2026-03-01T09:00:00Z"/></System>
  <EventData>
    <Data Name="TargetUserName">backup2</Data>
    <Data Name="TargetSid">S-1-5-21-1-2-3-1101</Data>
    <Data Name="SubjectUserName">helpdesk</Data>
  </EventData>
</Event>
<Event>
  <System><EventID>4732</EventID><TimeCreated SystemTime="2026-03-01T09:00:01Z"/></System>
  <EventData>
    <Data Name="MemberSid">S-1-5-21-1-2-3-1101</Data>
    <Data Name="TargetUserName">Users</Data>
    <Data Name="TargetSid">S-1-5-32-545</Data>
    <Data Name="SubjectUserName">helpdesk</Data>
  </EventData>
</Event>
<Event>
  <System><EventID>4720</EventID><TimeCreated SystemTime="2026-03-01T09:10:00Z"/></System>
  <EventData>
    <Data Name="TargetUserName">intern</Data>
    <Data Name="TargetSid">S-1-5-21-1-2-3-1512</Data>
    <Data Name="SubjectUserName">helpdesk</Data>
  </EventData>
</Event>
<Event>
  <System><EventID>4728</EventID><TimeCreated SystemTime="2026-03-01T09:10:01Z"/></System>
  <EventData>
    <Data Name="MemberSid">S-1-5-21-1-2-3-1512</Data>
    <Data Name="TargetUserName">Sales</Data>
    <Data Name="TargetSid">S-1-5-21-1-2-3-1519</Data>
    <Data Name="SubjectUserName">helpdesk</Data>
  </EventData>
</Event>
<Event>
  <System><EventID>4732</EventID><TimeCreated SystemTime="2026-03-01T09:15:00Z"/></System>
  <EventData>
    <Data Name="MemberSid">S-1-5-21-1-2-3-1001</Data>
    <Data Name="TargetUserName">Administrators</Data>
    <Data Name="TargetSid">S-1-5-32-544</Data>
    <Data Name="SubjectUserName">helpdesk</Data>
  </EventData>
</Event>
<Event>
  <System><EventID>4732</EventID><TimeCreated SystemTime="2026-03-01T09:20:00Z"/></System>
  <EventData>
    <Data Name="MemberSid">S-1-5-21-1-2-3-1101</Data>
    <Data Name="TargetUserName">Administrators</Data>
    <Data Name="TargetSid">S-1-5-32-544</Data>
    <Data Name="SubjectUserName">helpdesk</Data>
  </EventData>
</Event>
</Events>
