package ir

import (
	"cmp"
	"slices"
)

// A Listing is where a name stands in the lists of a scope's use statements, on either side of a rename.
type Listing struct {
	key            NameKey
	Import, Rename int32 // places in Imports, and in its Names
}

// IndexImports must follow the last change to a Fortran scope's Imports.
func (d *Declarations) IndexImports() {
	count := 0
	for _, use := range d.Imports {
		count += len(use.Names)
	}
	d.listings = make([]Listing, 0, count)
	for i, use := range d.Imports {
		for j, rename := range use.Names {
			d.listings = append(d.listings, Listing{KeyOf(rename.Local), int32(i), int32(j)})
			if KeyOf(rename.Remote) != KeyOf(rename.Local) {
				d.listings = append(d.listings, Listing{KeyOf(rename.Remote), int32(i), int32(j)})
			}
		}
		if !use.Only {
			d.WholeImports = append(d.WholeImports, &d.Imports[i])
		}
	}
	slices.SortFunc(d.listings, func(a, b Listing) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(cmp.Compare(a.Import, b.Import), cmp.Compare(a.Rename, b.Rename))
	})
}

// Listings returns, in order, the places that may hold a name.
func (d *Declarations) Listings(name string) []Listing {
	key := KeyOf(name)
	start, _ := slices.BinarySearchFunc(d.listings, key, func(l Listing, key NameKey) int { return cmp.Compare(l.key, key) })
	end := start
	for end < len(d.listings) && d.listings[end].key == key {
		end++
	}
	return d.listings[start:end]
}
