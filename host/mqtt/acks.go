package mqtt

import (
	"sync"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// acknowledger sends acknowledgements in order, without making the run loop wait for the network.
type acknowledger struct {
	mutex   sync.Mutex
	queue   []paho.Message
	sending sync.Mutex
}

func (a *acknowledger) add(m paho.Message) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.queue = append(a.queue, m); len(a.queue) == 1 {
		go a.wait()
	}
}

// wait sends all that are queued.
func (a *acknowledger) wait() {
	a.sending.Lock()
	defer a.sending.Unlock()
	a.mutex.Lock()
	queue := a.queue
	a.queue = nil
	a.mutex.Unlock()
	for _, m := range queue {
		m.Ack()
	}
}
