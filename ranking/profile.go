package ranking

import "net/url"

// A Profile is how a user is shown. Both fields are optional.
type Profile struct {
	Nickname  string
	AvatarURL string
}

// A User is a profile and its owner.
type User struct {
	ID string
	Profile
}

// Check refuses a user that cannot be stored or safely shown.
func (u User) Check() error {
	if err := CheckID("user_id", u.ID); err != nil {
		return err
	}
	if err := checkName("nickname", u.Nickname); err != nil {
		return err
	}
	if u.AvatarURL == "" {
		return nil
	}
	link, err := url.Parse(u.AvatarURL)
	if err != nil || len(u.AvatarURL) > maxURLBytes || !isPlainText(u.AvatarURL) ||
		link.Host == "" || (link.Scheme != "http" && link.Scheme != "https") {
		return InvalidField("avatar_url", "must be an http or https URL of at most %d bytes", maxURLBytes)
	}
	return nil
}
