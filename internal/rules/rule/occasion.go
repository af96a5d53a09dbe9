package rule

// Occasion is why objects are being judged. The values are described in pkg/validate, which names them too.
type Occasion int

// The occasions.
const (
	InFiles Occasion = iota
	InChange
	OnCreate
	OnUpdate
	OnDelete
	BeforeMove
	InFix
)

// IsWrite reports whether an error refuses a write to a cluster.
func (o Occasion) IsWrite() bool { return o == OnCreate || o == OnUpdate || o == OnDelete }

// HasPast reports whether only new faults count.
func (o Occasion) HasPast() bool { return o == OnUpdate || o == InChange }
