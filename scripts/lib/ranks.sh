# shellcheck shell=bash
# The reads that land anywhere on a board, for the contest of USERS users at
# base_url. Sourced after wrk.sh.

page_size=50
each_side=4

# read_anywhere OPERATION checks one reply, as wrk does not look at bodies, and
# then measures a page, a rank or a rank with neighbours.
read_anywhere() {
	local board=$base_url/contests/$contest/leaderboard query
	if [[ $1 == page ]]; then
		((USERS >= page_size)) || die "page needs at least $page_size users"
		check_page "$board"
		drive "$1" random "$READ_CONNECTIONS" "$board?limit=$page_size&offset={0..$((USERS - page_size))}"
		return
	fi
	case $1 in
	rank | rank-all) query= ;;
	rank-count) query='?source=count' ;;
	around | around-all) query="?around=$each_side" ;;
	esac
	check_rank "$board" "$query"
	drive "$1" random "$READ_CONNECTIONS" "$board/u{1..$USERS}$query"
}

# check_page BOARD_URL expects a whole page that begins at its offset.
check_page() {
	local offset body
	offset=$(random_below $((USERS - page_size + 1)))
	body=$(fetch "$1?limit=$page_size&offset=$offset")
	has_ranks "$body" $((offset + 1)) $((offset + page_size)) || die "this is not the page at offset $offset: $body"
}

# check_rank BOARD_URL QUERY expects a user's rank to be where a page lists them.
check_rank() {
	local user body rank first last
	user=u$(($(random_below "$USERS") + 1))
	body=$(fetch "$1/$user$2")
	[[ $body =~ \"entry\":\{\"rank\":([0-9]+),\"user_id\":\"$user\" ]] || die "this is not the rank of $user: $body"
	rank=${BASH_REMATCH[1]}
	[[ $(fetch "$1?limit=1&offset=$((rank - 1))") == *"\"user_id\":\"$user\""* ]] ||
		die "$user has rank $rank, but the board lists another user there"

	[[ $2 == *around=* ]] || return 0
	first=$((rank > each_side ? rank - each_side : 1))
	last=$((rank + each_side < USERS ? rank + each_side : USERS))
	has_ranks "${body#*\"neighbors\"}" "$first" "$last" || die "these are not the neighbours of $user: $body"
}

# has_ranks JSON FIRST LAST passes if JSON holds just those ranks, in order.
has_ranks() {
	[[ $(grep -o '"rank":[0-9]*' <<<"$1" | cut -d : -f 2) == "$(seq -f %.0f "$2" "$3")" ]]
}
