package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/leaderboard-dev/leaderboard/service/feeds/kafka"
)

type brokerSecurity struct {
	TLS          bool   `name:"tls" help:"Speak TLS to the brokers. Each --tls- flag implies it."`
	TLSCA        string `name:"tls-ca" placeholder:"FILE" help:"Trust the certificates in this PEM file, and not the system's."`
	TLSCert      string `name:"tls-cert" placeholder:"FILE" and:"client" help:"A client certificate, in PEM."`
	TLSKey       string `name:"tls-key" placeholder:"FILE" and:"client" help:"Its key."`
	SASL         string `name:"sasl" enum:",plain,scram-sha-256,scram-sha-512" default:"" placeholder:"MECHANISM" help:"plain, scram-sha-256 or scram-sha-512."`
	SASLUser     string `name:"sasl-user" placeholder:"NAME" help:"The user for --sasl."`
	SASLPassword string `name:"sasl-password" placeholder:"PASSWORD" help:"Its password."`
}

func (f *brokerSecurity) secure(config *kafka.Config) (err error) {
	if isUsed := f.SASL != ""; isUsed != (f.SASLUser != "") || isUsed != (f.SASLPassword != "") {
		return errors.New("--sasl, --sasl-user and --sasl-password go together")
	}
	switch f.SASL {
	case "plain":
		config.SASL = plain.Auth{User: f.SASLUser, Pass: f.SASLPassword}.AsMechanism()
	case "scram-sha-256":
		config.SASL = scram.Auth{User: f.SASLUser, Pass: f.SASLPassword}.AsSha256Mechanism()
	case "scram-sha-512":
		config.SASL = scram.Auth{User: f.SASLUser, Pass: f.SASLPassword}.AsSha512Mechanism()
	}
	if f.TLS || f.TLSCA != "" || f.TLSCert != "" {
		config.TLS, err = f.tlsConfig()
	}
	return err
}

func (f *brokerSecurity) tlsConfig() (*tls.Config, error) {
	config := new(tls.Config)
	if f.TLSCA != "" {
		text, err := os.ReadFile(f.TLSCA)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--tls-ca: %s has no certificate in PEM", f.TLSCA)
		}
	}
	if f.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
