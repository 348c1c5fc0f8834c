package kafka

import "testing"

// State files and brokers hold these texts, so they must always be read.
func TestWhatIsStoredKeepsItsForm(t *testing.T) {
	const idText = "01000000000000000000000000000002"
	id := topicID{0: 1, 15: 2}
	if got, err := parseFirstSight("topic " + idText + " 3"); err != nil || got != (firstSight{id, 3}) {
		t.Errorf("a topic's cursor is %v, %v", got, err)
	}
	if got, err := parsePlace("partition " + idText + " 1877 -1"); err != nil || got != (place{id, 1877, noEpoch}) {
		t.Errorf("a partition's cursor is %v, %v", got, err)
	}
	if got, err := parseReceipt(7, "cepgen 1 match identity session"); err != nil || *got != (receipt{7, "match", "identity", "session"}) {
		t.Errorf("a receipt is %v, %v", got, err)
	}
	if _, err := parseReceipt(7, "cepgen 2 match identity session"); err == nil {
		t.Error("a receipt of a later version was read")
	}
}
