package store

// A HyperLogLog is a String in Redis's own format, so that GET and SET carry it
// between this engine and a real server, and counts agree to the last digit.
//
// After a header ("HYLL", the layout, three spare bytes, a cached count) come
// 16,384 registers. The dense layout packs them in six bits each. The sparse one,
// for small sets, is a sequence of runs:
//
//	00nnnnnn           n+1 zeros
//	01nnnnnn nnnnnnnn  n+1 zeros
//	1vvvvvnn           n+1 registers of value v+1
//
// Anyone can SET such a string, so nothing here trusts it.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"
)

const (
	hllIndexBits = 14
	hllRegisters = 1 << hllIndexBits
	hllRankBits  = 64 - hllIndexBits

	hllLayoutAt  = 4
	hllCacheAt   = 8
	hllHeader    = 16
	hllDenseSize = hllHeader + hllRegisters*6/8
	hllStale     = 0x80 // in the cache's last byte

	hllDense, hllSparse = 0, 1

	maxSparseValue, maxValueRun, maxShortZeroRun = 32, 4, 64
)

// HyperLogLog is a view of a String as an estimator of how many distinct elements it was given.
type HyperLogLog struct{ *String }

// Registers is a HyperLogLog unpacked. The zero value is an empty one.
type Registers [hllRegisters]uint8

// NewHyperLogLog returns an empty HyperLogLog.
func NewHyperLogLog() HyperLogLog {
	header := append([]byte("HYLL"), hllSparse, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	return HyperLogLog{&String{Data: appendRun(header, 0, hllRegisters), form: edited}}
}

// AsHyperLogLog views s as a HyperLogLog, if its header and size are those of one.
func AsHyperLogLog(s *String) (h HyperLogLog, ok bool) {
	if len(s.Data) < hllHeader || !strings.HasPrefix(s.View(), "HYLL") {
		return h, false
	}
	layout := s.Data[hllLayoutAt]
	return HyperLogLog{s}, layout == hllSparse || layout == hllDense && len(s.Data) == hllDenseSize
}

// Dense reports whether h has the dense layout.
func (h HyperLogLog) Dense() bool { return h.Data[hllLayoutAt] == hllDense }

// Add records an element, and reports whether a register changed. It fails if h is corrupt.
func (h HyperLogLog) Add(element string, limits *Limits) (changed, ok bool) {
	hash := murmurHash64A(element)
	rank := bits.TrailingZeros64(hash>>hllIndexBits|1<<hllRankBits) + 1
	return h.raise(int(hash%hllRegisters), uint8(rank), limits)
}

// MergeInto raises each of the registers to its value in h. It fails if h is corrupt.
func (h HyperLogLog) MergeInto(registers *Registers) (ok bool) {
	if h.Dense() {
		for i := range registers {
			registers[i] = max(registers[i], h.denseRegister(i))
		}
		return true
	}
	index := 0
	for at := hllHeader; at < len(h.Data); {
		value, length, size := readRun(h.Data[at:])
		if index+length > hllRegisters {
			return false
		}
		for i := index; value > 0 && i < index+length; i++ {
			registers[i] = max(registers[i], value)
		}
		index, at = index+length, at+size
	}
	return index == hllRegisters
}

// Absorb raises each register of h, which must be sound, to its value in registers.
func (h HyperLogLog) Absorb(registers *Registers, dense bool, limits *Limits) {
	if dense {
		h.densify()
	}
	for i, value := range registers {
		if value > 0 {
			h.raise(i, value, limits)
		}
	}
	h.Invalidate()
}

// Invalidate marks the cached count as out of date.
func (h HyperLogLog) Invalidate() { h.Edit(0)[hllHeader-1] |= hllStale }

// Cached returns the cached count, if it is up to date.
func (h HyperLogLog) Cached() (count int64, ok bool) {
	return int64(binary.LittleEndian.Uint64(h.Data[hllCacheAt:])), h.Data[hllHeader-1]&hllStale == 0
}

// Cache stores a count in the header.
func (h HyperLogLog) Cache(count int64) {
	binary.LittleEndian.PutUint64(h.Edit(0)[hllCacheAt:], uint64(count))
}

// raise sets a register to value, unless it is that high already.
func (h HyperLogLog) raise(index int, value uint8, limits *Limits) (changed, ok bool) {
	if !h.Dense() {
		return h.raiseSparse(index, value, limits)
	}
	if h.denseRegister(index) >= value {
		return false, true
	}
	h.setDenseRegister(index, value)
	return true, true
}

// raiseSparse splits the run that holds the register into as many as three.
func (h HyperLogLog) raiseSparse(index int, value uint8, limits *Limits) (changed, ok bool) {
	previous, first := hllHeader, 0
	for at := hllHeader; at < len(h.Data); {
		old, length, size := readRun(h.Data[at:])
		if first+length <= index {
			previous, at, first = at, at+size, first+length
			continue
		}
		if old >= value {
			return false, true
		}
		runs := appendRun(make([]byte, 0, 5), old, index-first)
		runs = appendRun(appendRun(runs, value, 1), old, first+length-index-1)
		if growth := len(runs) - size; value > maxSparseValue || growth > 0 && int64(len(h.Data)+growth) > limits.SparseBytes {
			if !h.densify() {
				return false, false
			}
			return h.raise(index, value, limits)
		}
		h.Data = slices.Replace(h.Data, at, at+size, runs...)
		h.joinRuns(previous)
		return true, true
	}
	return false, false
}

// joinRuns joins neighbouring runs of one value, for the five steps that Redis takes.
func (h HyperLogLog) joinRuns(at int) {
	for step := 0; step < 5 && at+1 < len(h.Data); step++ {
		value, length, size := readRun(h.Data[at:])
		if next, more, _ := readRun(h.Data[at+1:]); value > 0 && next == value && length+more <= maxValueRun {
			h.Data[at] += byte(more)
			h.Data = slices.Delete(h.Data, at+1, at+2)
		} else {
			at += size
		}
	}
}

func (h HyperLogLog) densify() (ok bool) {
	if h.Dense() {
		return true
	}
	var registers Registers
	if !h.MergeInto(&registers) {
		return false
	}
	h.Data = append(h.Data[:hllHeader:hllHeader], make([]byte, hllDenseSize-hllHeader)...)
	h.Data[hllLayoutAt] = hllDense
	for i, value := range &registers {
		h.setDenseRegister(i, value)
	}
	return true
}

// denseGroup returns the three bytes that hold a register and its neighbours, their value, and the register's place in it.
func (h HyperLogLog) denseGroup(index int) (group []byte, packed uint32, shift int) {
	group = h.Data[hllHeader+index/4*3:][:3]
	return group, uint32(group[0]) | uint32(group[1])<<8 | uint32(group[2])<<16, index % 4 * 6
}

func (h HyperLogLog) denseRegister(index int) uint8 {
	_, packed, shift := h.denseGroup(index)
	return uint8(packed >> shift & 63)
}

func (h HyperLogLog) setDenseRegister(index int, value uint8) {
	group, packed, shift := h.denseGroup(index)
	packed = packed&^(63<<shift) | uint32(value)<<shift
	group[0], group[1], group[2] = byte(packed), byte(packed>>8), byte(packed>>16)
}

// readRun decodes the run at the start of runs, which takes size bytes.
func readRun(runs []byte) (value uint8, length, size int) {
	switch first := runs[0]; {
	case first&0x80 != 0:
		return first>>2&31 + 1, int(first&3) + 1, 1
	case first&0x40 == 0:
		return 0, int(first) + 1, 1
	case len(runs) == 1: // cut short
		return 0, int(first&63)<<8 + 1, 1
	default:
		return 0, int(first&63)<<8 + int(runs[1]) + 1, 2
	}
}

func appendRun(runs []byte, value uint8, length int) []byte {
	switch {
	case length == 0:
		return runs
	case value > 0:
		return append(runs, 0x80|(value-1)<<2|byte(length-1))
	case length <= maxShortZeroRun:
		return append(runs, byte(length-1))
	default:
		return append(runs, 0x40|byte((length-1)>>8), byte(length-1))
	}
}

// Estimate returns the number of distinct elements, by the improved estimator of
// Otmar Ertl's "New cardinality estimation algorithms for HyperLogLog sketches".
// The conversions to float64 here and below forbid fused multiply-add.
func (r *Registers) Estimate() int64 {
	const m, alpha = hllRegisters, 1 / (2 * math.Ln2)
	var histogram [64]int
	for _, value := range r {
		histogram[value]++
	}
	z := float64(m * tau(float64(m-histogram[hllRankBits+1])/m))
	for rank := hllRankBits; rank >= 1; rank-- {
		z = float64((z + float64(histogram[rank])) / 2)
	}
	z += float64(m * sigma(float64(histogram[0])/m))
	if estimate := math.Round(alpha * m * m / z); estimate < 1<<63 {
		return int64(estimate)
	}
	return math.MinInt64 // only forged registers come here; x86 converts so
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for the share 1-x of registers that are saturated.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}

// murmurHash64A is Austin Appleby's hash, with the seed that Redis gives it.
func murmurHash64A(text string) uint64 {
	const multiplier, shift, seed = 0xc6a4a7935bd1e995, 47, 0xadc83b19
	hash := seed ^ uint64(len(text))*multiplier
	for ; len(text) >= 8; text = text[8:] {
		block := binary.LittleEndian.Uint64([]byte(text[:8])) * multiplier
		hash = (hash ^ (block^block>>shift)*multiplier) * multiplier
	}
	if text != "" {
		var tail [8]byte
		copy(tail[:], text)
		hash = (hash ^ binary.LittleEndian.Uint64(tail[:])) * multiplier
	}
	hash = (hash ^ hash>>shift) * multiplier
	return hash ^ hash>>shift
}
