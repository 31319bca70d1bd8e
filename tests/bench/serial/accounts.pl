# args: transfers=100
# Transfers between accounts of two classes, through accessors and a method that one of them overrides.
use v5.36;
use PerCUDA;

## no critic (ProhibitMultiplePackages)

package Account {
    sub new     ($class, %fields) { return bless { balance => 1000, %fields }, $class }
    sub balance ($self)           { return $self->{balance} }
    sub fee     ($self, $amount)  { return 0 }
    sub deposit ($self, $amount)  { $self->{balance} += $amount; return $self }

    sub pay ($self, $other, $amount) {
        my $cost = $amount + $self->fee($amount);
        return 0 if $self->balance < $cost;
        $self->deposit(-$cost);
        $other->deposit($amount);
        return 1;
    }
}

package Savings {
    use parent -norequire, 'Account';
    sub fee ($self, $amount) { return $amount > $self->{limit} ? 1 : 0 }
}

sub accounts :Kernel ($transfers) {
    my @accounts = map { $_ % 3 ? Account->new : Savings->new(limit => $_ % 100) } 1 .. 1000;
    my ($state, $made) = (1, 0);
    for (1 .. $transfers) {
        $state = $state * 48_271 % 2_147_483_647;
        $made += $accounts[ $state % 1000 ]->pay($accounts[ ($state >> 10) % 1000 ], $state % 97);
    }
    return $made;
}
