package conformance

var _ = addFamily(family{
	name: "geo",
	keys: map[string]string{"geo": "geo1|geo2"},
	words: map[string]string{
		"place": `rome|oslo|lima|pune|kobe|a`,
		"position": `13.<0..999999> 38.<0..999999> | 13.<0..999999> 38.<0..999999> | 13.36<0..9999> 38.11<0..9999> |` +
			`<-179..179>.<0..999> <-84..84>.<0..999> | (180|-180|179.<0..999>|0|181) (<-85..85>.0<0..499>|86)`,
		"unit":     `km|km|km|KM|m|mi|ft`,
		"reach":    `<0..200>|<0..200>|<0..30000>|<0..9>.<0..99>|0`,
		"geoorder": `[ASC|DESC] [COUNT <1..4> [ANY]]`,
		"geowith":  `[WITHCOORD] [WITHDIST] [WITHHASH]`,
		"geoarea":  `(FROMMEMBER $place|FROMLONLAT $position) (BYRADIUS $reach|BYBOX $reach $reach) $unit $geoorder`,
	},
	setup: `GEOADD geo1 ($position $place)*8`,
	commands: []string{
		`GEOADD $geo ($position $place)...`,
		`GEOADD $geo ($position $place)...`,
		`GEOADD $geo [NX|XX] [CH] [NX|XX] ($position $place)...`,
		`GEODIST $geo $place $place [$unit]`,
		`(GEOPOS|GEOHASH) $geo [$place...]`,
		`(GEORADIUS|GEORADIUS_RO) $geo $position $reach $unit $geowith $geoorder`,
		`(GEORADIUSBYMEMBER|GEORADIUSBYMEMBER_RO) $geo $place $reach $unit $geowith $geoorder`,
		`(GEORADIUS $geo $position|GEORADIUSBYMEMBER $geo $place) $reach $unit $geoorder STORE $geo`,
		`GEOSEARCH $geo $geoarea $geowith`,
		`GEOSEARCH $geo $geoarea $geowith`,
		`GEOSEARCH $geo (FROMMEMBER $place|FROMLONLAT $position|BYRADIUS $reach m|BYBOX 1 $reach m|ANY|STOREDIST)*3`,
		`GEOSEARCHSTORE $geo $geo $geoarea`,
		// The last bit of a stored distance is the C library's choice, so those are not read back.
		`!GEOSEARCHSTORE distances $geo $geoarea STOREDIST ; ZRANGE distances 0 -1`,
		`!GEORADIUS $geo $position $reach $unit STOREDIST distances ; ZRANGE distances 0 -1`,
	},
})

var _ = addFamily(family{
	name:  "large-geo",
	alone: true,
	words: map[string]string{
		"anywhere": `<-179..179>.<0..9999> <-84..84>.<0..9999> | 2.<0..99999> 48.<0..99999> | (179|-179).<0..99999> (84|-70|0).<0..99999>`,
		"anyreach": `<1..99>|<1..999>|<1..20000>`,
	},
	setup: `GEOADD world ($anywhere p<0..999>)*150`,
	commands: []string{
		`!GEOSEARCH world FROMLONLAT $anywhere (BYRADIUS $anyreach|BYBOX $anyreach $anyreach) $unit $geoorder $geowith`,
		`!ZADD odd ((-1|1e19|1e30|-inf|inf|0.5|<0..9007199254740992>) (a|b))*2 ; GEOPOS odd a b ; GEOHASH odd a b ; GEODIST odd a b`,
	},
})
