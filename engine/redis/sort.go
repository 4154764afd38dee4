package redis

// SORT orders the elements of a list, set or sorted set, by themselves or by
// other keys that patterns name, and can fetch yet other keys in their place.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"redlane/engine/resp"
	"redlane/engine/store"
)

func init() {
	const syntax = "key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]"
	const categories = "set sortedset list dangerous"
	keys := keySpec{first: 1, last: 1, step: 1, find: sortDestination}
	register("generic", []command{
		{name: "sort", arity: -2, flags: writes | denyOOM, keys: keys, run: sortKey, syntax: syntax + " [STORE destination]", categories: categories,
			summary: "Sort the elements of a list, set or sorted set, and get or store them."},
		{name: "sort_ro", arity: -2, flags: readOnly | movableKeys, keys: oneKey, run: sortKey, syntax: syntax, categories: categories,
			summary: "Get the elements of a list, set or sorted set in sorted order."},
	})
}

// maxSortResults bounds the elements times the GET patterns.
const maxSortResults = 1 << 22

type sortOptions struct {
	by            string // a pattern with a star, or empty
	unsorted      bool
	gets          []string
	offset, count int64
	descending    bool
	alphabetical  bool
	destination   []string // the key, if there is one
}

func sortDestination(args []string) []string {
	options, _ := parseSortOptions(args[2:], true)
	return options.destination
}

func parseSortOptions(args []string, mayStore bool) (options sortOptions, err error) {
	options.count = -1
	for i := 0; i < len(args) && err == nil; i++ {
		switch word, left := keyword(args[i]), len(args)-i-1; {
		case word == "ASC" || word == "DESC":
			options.descending = word == "DESC"
		case word == "ALPHA":
			options.alphabetical = true
		case word == "LIMIT" && left >= 2:
			options.offset, options.count, err = integerPair(args[i+1], args[i+2])
			i += 2
		case word == "STORE" && left >= 1 && mayStore:
			i++
			options.destination = args[i : i+1]
		case word == "BY" && left >= 1:
			i++
			options.by = args[i]
			options.unsorted = options.unsorted || !strings.Contains(args[i], "*")
		case word == "GET" && left >= 1:
			i++
			options.gets = append(options.gets, args[i])
		default:
			err = errSyntax
		}
	}
	return options, err
}

func sortKey(c *call) error {
	options, err := parseSortOptions(c.args[2:], c.command.flags&writes != 0)
	if err != nil {
		return err
	}
	elements, err := c.sortedElements(c.read(c.args[1]), &options)
	if err != nil {
		return err
	}
	elements = elements[min(max(options.offset, 0), int64(len(elements))):]
	if options.count >= 0 {
		elements = elements[:min(options.count, int64(len(elements)))]
	}
	if options.gets == nil {
		options.gets = []string{"#"}
	} else if len(elements)*len(options.gets) > maxSortResults {
		return errTooMuchWork
	}
	if options.destination != nil {
		return c.storeSorted(elements, &options)
	}
	c.Array(len(elements) * len(options.gets))
	for _, element := range elements {
		for _, pattern := range options.gets {
			if text, found := c.dereference(pattern, element); found {
				c.Bulk(text)
			} else {
				c.Null()
			}
		}
	}
	return nil
}

func (c *call) storeSorted(elements []string, options *sortOptions) error {
	list := &store.List{}
	for _, element := range elements {
		for _, pattern := range options.gets {
			text, _ := c.dereference(pattern, element)
			if err := c.reserve(int64(list.Bytes() + len(text))); err != nil {
				return err
			}
			list.Push(store.Tail, text)
		}
	}
	list.Expect(nil, &c.server.config.limits)
	c.storeResult(options.destination[0], list, listEvent, "sortstore")
	return nil
}

// A sortItem is an element with what it is sorted by.
type sortItem struct {
	element  string
	weight   string
	weighed  bool // the BY pattern found something
	score    float64
	position int
}

func (c *call) sortedElements(r *record, options *sortOptions) ([]string, error) {
	if r == nil {
		return nil, nil
	}
	elements, err := elementsOf(r.value)
	if err != nil {
		return nil, err
	}
	if isSet := r.value.Type() == store.SetType; options.unsorted {
		if !isSet && options.descending {
			slices.Reverse(elements)
		}
		// A real set's order differs between servers, so Redis sorts it anyway where the order could be stored.
		if !isSet || options.destination == nil && c.nesting != InScript {
			return elements, nil
		}
		options.by, options.alphabetical = "", true
	}
	items := make([]sortItem, len(elements))
	for i, element := range elements {
		if items[i], err = c.weigh(element, options); err != nil {
			return nil, err
		}
		items[i].position = i
	}
	slices.SortFunc(items, options.compare)
	for i := range items {
		elements[i] = items[i].element
	}
	return elements, nil
}

func elementsOf(value store.Value) (elements []string, err error) {
	switch collection := value.(type) {
	case *store.SortedSet:
		collection.Expect(math.MaxInt, 0, &store.Limits{}) // Redis unpacks a sorted set to sort it, for good
		for scored := range collection.Range(0, value.Len(), false) {
			elements = append(elements, scored.Member)
		}
	case interface{ At(index int) string }:
		for i := range value.Len() {
			elements = append(elements, collection.At(i))
		}
	default:
		return nil, errWrongType
	}
	return elements, nil
}

func (c *call) weigh(element string, options *sortOptions) (sortItem, error) {
	item := sortItem{element: element, weight: element, weighed: true}
	if options.by != "" {
		item.weight, item.weighed = c.dereference(options.by, element)
	}
	if options.alphabetical && options.destination == nil {
		item.weight, _, _ = strings.Cut(item.weight, "\x00") // Redis compares these as C strings
	}
	if options.alphabetical || !item.weighed {
		return item, nil
	}
	score, ok := resp.ParseDouble(item.weight)
	if !ok {
		return item, failure("ERR One or more scores can't be converted into double")
	}
	item.score = score
	return item, nil
}

func (options *sortOptions) compare(a, b sortItem) (order int) {
	switch {
	case !options.alphabetical:
		if order = cmp.Compare(a.score, b.score); order == 0 {
			order = strings.Compare(a.element, b.element)
		}
	case a.weighed == b.weighed:
		order = strings.Compare(a.weight, b.weight)
	case a.weighed:
		order = 1
	default:
		order = -1
	}
	switch {
	case order == 0:
		return a.position - b.position
	case options.descending:
		return -order
	}
	return order
}

// dereference fetches what a pattern names for an element: "#" is the element,
// "name:*" a string, and "user:*->name" a field of a hash.
func (c *call) dereference(pattern, element string) (text string, found bool) {
	if pattern == "#" {
		return element, true
	}
	prefix, suffix, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return "", false
	}
	if suffix, name, _ := strings.Cut(suffix, "->"); name != "" {
		hash, _ := as[*store.Hash](c.read(prefix + element + suffix))
		if field := hash.Find(name); field != nil {
			return field.Text(), true
		}
	} else if value, _ := as[*store.String](c.read(prefix + element + pattern[len(prefix)+1:])); value != nil {
		return value.View(), true
	}
	return "", false
}
